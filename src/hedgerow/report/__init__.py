"""The whole analysis of one input, and its HTML report."""

from hedgerow.report.analysis import Analysis
from hedgerow.report.pipeline import analyze

__all__ = ["Analysis", "analyze"]
