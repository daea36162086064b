"""Settling what experts disagree on."""
