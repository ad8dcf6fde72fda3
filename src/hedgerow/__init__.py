"""Clusters, structural roles, barcodes and predicted labels from tables and hypergraphs.

The public names are in __init__.pyi, and are imported on first use, so that `import hedgerow`
loads no heavy library.
"""

import lazy_loader

__version__ = "0.2.0"

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
