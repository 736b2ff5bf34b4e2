//! The library's errors as the exceptions of `tangency._errors`.

use pyo3::prelude::*;
use tangency::io::FileError as Unreadable;
use tangency::{Element, Error};

pyo3::import_exception!(tangency._errors, DeviceError);
pyo3::import_exception!(tangency._errors, FileError);
pyo3::import_exception!(tangency._errors, InputError);
pyo3::import_exception!(tangency._errors, LimitError);
pyo3::import_exception!(tangency._errors, OutOfMemoryError);
pyo3::import_exception!(tangency._errors, UnsupportedError);

pub type Result<T> = std::result::Result<T, Failure>;

/// Lets `?` take the errors of both sides.
pub struct Failure(PyErr);

pub fn bad_input(message: String) -> Failure {
    InputError::new_err(message).into()
}

fn index_of(element: Element) -> Option<usize> {
    match element {
        Element::Particle { index, .. }
        | Element::Vertex { index, .. }
        | Element::Segment { index, .. }
        | Element::Triangle { index, .. }
        | Element::Box { index, .. }
        | Element::Query { index, .. }
        | Element::Mode { index, .. }
        | Element::Displacement { mode: index, .. } => Some(index),
        _ => None,
    }
}

impl From<Error> for Failure {
    fn from(error: Error) -> Self {
        let message = error.to_string();
        Self(match error {
            Error::OutOfMemory { .. } => OutOfMemoryError::new_err(message),
            Error::Unsupported { .. } => UnsupportedError::new_err(message),
            Error::TooLarge { .. }
            | Error::TooManyContacts { .. }
            | Error::TooManyRings { .. }
            | Error::TooManyImages { .. } => LimitError::new_err(message),
            _ if error.is_device_failure() => DeviceError::new_err(message),
            _ => InputError::new_err((message, None::<&str>, error.element().and_then(index_of))),
        })
    }
}

impl From<Unreadable> for Failure {
    fn from(error: Unreadable) -> Self {
        let message = error.to_string();
        Self(if error.is_out_of_memory() {
            OutOfMemoryError::new_err(message)
        } else {
            FileError::new_err((message, error.path().to_owned(), error.line()))
        })
    }
}

macro_rules! from_python {
    ($($error:ty),*) => {$(
        impl From<$error> for Failure {
            fn from(error: $error) -> Self {
                Self(error.into())
            }
        }
    )*};
}

from_python!(PyErr, numpy::AsSliceError);

impl From<Failure> for PyErr {
    fn from(Failure(error): Failure) -> Self {
        error
    }
}
