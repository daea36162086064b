"""What the pages of every part share: authorising, forms and highlighted text."""
