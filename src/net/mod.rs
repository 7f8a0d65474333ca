//! The client's side of TLS and HTTP, for sources and witnesses alike.

mod http;
pub(crate) mod tls;

pub(crate) use http::{Endpoint, connection_failure};
