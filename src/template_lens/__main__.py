"""`python -m template_lens`."""

from template_lens.cli.main import main

if __name__ == "__main__":
    main()
