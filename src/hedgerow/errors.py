"""The errors that hedgerow raises on purpose."""


class InputError(ValueError):
    """The data or an option cannot be used. The message names the cause and, if any, the fix."""


class LimitError(InputError):
    """The job is past one of the documented limits."""


class SchedulerError(ConnectionError):
    """A Dask cluster cannot be reached, or can no longer do the work."""
