"""What is kept out of the log."""

import logging
import re

ONE_TIME_LINK = re.compile(r"/(welcome|join|reset)/[\w-]+")


class Discreet(logging.Formatter):
    """A one-time link is as good as a password, and Django's own warnings quote a request's path too."""

    def format(self, record: logging.LogRecord) -> str:
        return ONE_TIME_LINK.sub(r"/\1/...", super().format(record))
