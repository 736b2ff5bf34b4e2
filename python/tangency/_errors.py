"""The package's exceptions. The extension raises them too."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike


class Error(Exception):
    """Any error of Tangency's. A call that raises one leaves its scene unchanged."""


class InputError(Error, ValueError):
    """An argument has a wrong shape or value.

    Attributes:
        argument: Its name, if one argument is at fault.
        index: The row at fault, if one is.
    """

    def __init__(self, message: str, argument: str | None = None, index: int | None = None) -> None:
        super().__init__(message, argument, index)
        self.argument = argument
        self.index = index

    def __str__(self) -> str:
        return ": ".join(filter(None, [self.argument, self.args[0]]))


class InputTypeError(InputError, TypeError):
    """An argument is not of a type that it can have, such as an array of real numbers."""


class UnsupportedError(Error, NotImplementedError):
    """The query does not support these bodies or options."""


class LimitError(Error):
    """A scene is too large for its device, or a query found more results than it may."""


class DeviceError(Error, RuntimeError):
    """There is no GPU, it failed, or this process cannot use it."""


class OutOfMemoryError(Error, MemoryError):
    """The host or the GPU ran out of memory."""


class FileError(Error, OSError):
    """A file cannot be read or written.

    Attributes:
        path: The file.
        line: The line at fault, from 1, if one is.
    """

    def __init__(self, message: str, path: str | PathLike[str], line: int | None = None) -> None:
        super().__init__(message)
        self.path = path
        self.line = line

    def __reduce__(self) -> tuple[type["FileError"], tuple[object, ...]]:
        return type(self), (self.args[0], self.path, self.line)


@contextmanager
def naming(argument: str | None, **by_phrase: str) -> Iterator[None]:
    """Names the argument in the library's errors, which know only the element.

    It is `argument`, unless the message has the phrase that is given for another.
    """
    try:
        yield
    except InputError as error:
        others = (name for name, phrase in by_phrase.items() if phrase in error.args[0])
        name = error.argument or next(others, argument)
        raise type(error)(error.args[0], name, error.index) from None
