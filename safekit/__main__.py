from safekit.cli import main

main()
