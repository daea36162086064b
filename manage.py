#!/usr/bin/env python
"""The `nosograph` command, for a checkout."""

from annotator.cli import main

if __name__ == "__main__":
    main()
