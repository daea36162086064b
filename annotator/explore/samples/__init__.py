"""The pages on which samples for corrected counts are drawn and followed."""
