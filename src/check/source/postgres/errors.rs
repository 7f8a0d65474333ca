//! Names the cause of what the server, the driver or the network reported.

use std::error::Error;

use crate::net::tls::network;
use crate::process::Failure;

/// The server's words may quote a row, so the cause is told from its error code alone.
pub(super) fn failure(error: tokio_postgres::Error) -> Failure {
    if let Some(reported) = error.as_db_error() {
        let cause = match reported.code().code() {
            "28000" | "28P01" => "the server refused the login",
            "3D000" => "the database does not exist",
            "42501" => "the user may not read every row",
            "42602" | "42601" | "3F000" => "'table' is not the name of a table",
            "55P03" => "the table is locked",
            "57014" => "the server cancelled the query",
            "53300" => "the server has too many connections",
            "57P03" => "the server is not ready",
            _ => "the server reported an error",
        };
        return Failure::new(cause).with_detail(reported);
    }
    let Some(source) = error.source() else {
        let closed = error
            .is_closed()
            .then_some("the server closed the connection");
        return Failure::new(closed.unwrap_or("the connection failed")).with_detail(error);
    };
    match source.downcast_ref() {
        Some(system) => network(system),
        None if source.to_string() == "password missing" => {
            Failure::new("the server asks for a password, and none was found").with_detail(
                "set 'password' or PGPASSWORD, or add a line to ~/.pgpass, which needs chmod 600",
            )
        }
        None => {
            Failure::new("the connection failed").with_detail(format_args!("{error}: {source}"))
        }
    }
}
