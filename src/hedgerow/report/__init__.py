"""An analysis in words, as JSON and as a page. Nothing is computed here."""
