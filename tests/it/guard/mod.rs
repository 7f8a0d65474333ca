//! Guards and bound tests.
