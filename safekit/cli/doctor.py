"""`safekit doctor`."""


def doctor() -> None:
    """Say what each stage, back end and extra lacks on this machine. Contacts nothing."""
    from safekit.cli.probes import examinations

    for name, examine in examinations().items():
        lacks = list(examine())
        print(f"{name:20}{'lacks' if lacks else 'ok'}", flush=True)
        for lack in lacks:
            print(f"    {lack}")
    print("No server was contacted, no key was tried, and AI2-THOR was not started.")
