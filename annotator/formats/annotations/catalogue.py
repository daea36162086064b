from annotator.formats.annotations.registry import FORMATS as FORMATS  # former path
