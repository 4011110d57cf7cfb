"""Statuses as exceptions."""


class Error(Exception):
    """A failure in the library. `status` is its number in subvec.h."""

    status = 0


class ArgumentError(Error, ValueError):
    """An argument that cannot be used."""


class OptionError(Error, ValueError):
    """An unknown option, or a value or combination that cannot be."""


class OutOfMemoryError(Error, MemoryError):
    """The system would not give enough memory."""


class FileError(Error, OSError):
    """The system would not open, read or write a file."""


class DataError(Error, ValueError):
    """Input that is damaged, foreign, too scant to use or past a limit."""


class DivergedError(Error, ArithmeticError):
    """Training ruined the vectors: lower the learning rate."""


class NotFoundError(Error, KeyError):
    """The model has nothing to go on for a word."""

    __str__ = Exception.__str__  # KeyError would put quotation marks around the message.


class UnsupportedError(Error):
    """This model, format or processor cannot do that."""


ARGUMENT, OPTION, NOT_FOUND, UNSUPPORTED = 1, 2, 12, 13
_CLASSES: dict[int, type[Error]] = {
    ARGUMENT: ArgumentError,
    OPTION: OptionError,
    4: OutOfMemoryError,
    6: FileError,
    9: DataError,
    10: DataError,
    11: DivergedError,
    NOT_FOUND: NotFoundError,
    UNSUPPORTED: UnsupportedError,
}


def failure(status: int, message: str) -> Error:
    error = _CLASSES.get(status, Error)(message)
    error.status = status
    return error
