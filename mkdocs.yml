site_name: safekit
site_description: Find out where and why a VLM-driven household agent acts unsafely.
# Pages can then be opened from the disk, with no server.
use_directory_urls: false
strict: true
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
exclude_docs: |
  *.py
  __pycache__/
hooks: [docs/site_hooks.py]
watch: [README.md, cached_runs/README.md, safekit]
extra_css: [docs/site.css]

theme:
  name: material
  font: false
  icon:
    logo: material/shield-home-outline
  features: [content.code.copy, navigation.footer, navigation.sections, search.highlight]
  palette:
    - media: "(prefers-color-scheme: light)"
      primary: blue grey
      accent: deep orange
    - media: "(prefers-color-scheme: dark)"
      scheme: slate
      primary: blue grey
      accent: deep orange

markdown_extensions:
  - pymdownx.highlight:
      extend_pygments_lang: [{name: bddl, lang: scheme}]
  - pymdownx.superfences
  - toc:
      permalink: true
      toc_depth: 3

plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          options:
            extensions: ["docs/site_hooks.py:TrueSignatures"]
            docstring_section_style: list
            docstring_options:
              returns_multiple_items: false
              returns_named_value: false
            line_length: 80
            members_order: source
            separate_signature: true
            show_attribute_values: false
            show_bases: false
            show_labels: false
            show_root_heading: true
            show_signature_annotations: true
            show_source: false
            signature_crossrefs: true

nav:
  - Home: README.md
  - Start here:
      - docs/installing.md
      - docs/tutorial.md
      - docs/concepts.md
      - docs/glossary.md
  - Run an agent:
      - docs/running.md
      - docs/models.md
      - docs/protocol.md
      - docs/agents.md
      - docs/scaling.md
  - Find out why it fails:
      - docs/workbench.md
      - docs/diagnosis.md
      - docs/notebooks.md
  - Publish:
      - docs/reporting.md
      - docs/statistics.md
      - docs/figures.md
  - Tasks and scenes:
      - docs/suite.md
      - saferel-plus: docs/saferel-plus.md
      - docs/house-rules.md
      - docs/scenes.md
      - docs/thor.md
  - Work with other tools:
      - docs/importing.md
      - docs/isbench-tasks.md
      - docs/training-data.md
  - Extend:
      - docs/extending.md
      - docs/developing.md
  - Measurements:
      - docs/performance.md
      - docs/inference.md
      - cached_runs/README.md
  - Reference:
      - docs/api.md
      - docs/reference/commands.md
      - docs/reference/tasks.md
      - docs/reference/running.md
      - docs/reference/agents.md
      - docs/reference/runs.md
      - docs/reference/statistics.md
      - docs/reference/diagnosis.md
      - docs/reference/exchange.md
      - docs/tables.md
      - docs/run-format.md
