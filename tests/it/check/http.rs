//! MCP servers at a URL.

use std::sync::Mutex;

use super::http_server::{CA, Request, STALL, Server, as_events, as_json, reply};
use super::*;
use crate::mcp_client::{CHECK, assert_unreachable, fingerprint};
use crate::sandbox::BINARY;

pub fn remote(url: &str) -> Value {
    source("api", "mcp_http", json!({"url": url}))
}

fn read(source: Value) -> Run {
    let dir = Dir::repo();
    declare(&dir, json!({}), &[source]);
    check(&dir, &[])
}

/// A good server, until its tool is called.
fn at_the_call(reply: impl Fn(&Request) -> String + Send + Sync + 'static) -> Server {
    Server::http(move |request| match request.is("tools/call") {
        true => reply(request),
        false => request.answer(),
    })
}

#[track_caller]
fn assert_session_ended(server: &Server) {
    let requests = server.requests();
    let ends: Vec<_> = requests
        .iter()
        .filter(|seen| seen.verb == "DELETE")
        .collect();
    assert_eq!(ends.len(), 1, "{requests:?}");
    assert_eq!(ends[0].header("mcp-session-id"), "s1");
    assert_eq!(ends[0].header("mcp-protocol-version"), "2025-06-18");
}

#[test]
fn a_server_is_compared_with_a_database_and_its_session_is_ended() {
    let (dir, server) = (Dir::repo(), Server::http(Request::answer));
    let api = with(remote(&server.url), "headers", json!({"X-Team": "blue"}));
    let api = with(api, "tool_args", json!({"deep": true}));
    declare(
        &dir,
        json!({"min_basis": "count"}),
        &[database(&dir, "a", &theories(3, "")), api],
    );
    check(&dir, &[]).ok().says("COUNT ONLY: a, api");
    assert_session_ended(&server);
    let requests = server.requests();
    assert!(requests.iter().all(|seen| seen.header("x-team") == "blue"));
    let call = requests.iter().find(|seen| seen.is("tools/call")).unwrap();
    assert_eq!(call.body["params"]["arguments"], json!({"deep": true}));
    assert_eq!(call.header("mcp-session-id"), "s1");
    let listing = dir.meta(&["sources", "--json"]).ok().json();
    assert_eq!(listing["objects"][0]["sources"][1]["record_count"], 3);
}

#[test]
fn replies_may_be_event_streams_that_stay_open() {
    let server = Server::http(
        |request| match request.message("other", &json!({"total": 3})) {
            Some(message) => as_events(&format!(
                ": hello\r\n\r\nid: 1\ndata:\n\nevent: message\r\ndata: {message}\r\n\r\n{STALL}"
            )),
            None => as_json(None),
        },
    );
    assert_eq!(fingerprint(&read(remote(&server.url)))["record_count"], 3);
    assert_session_ended(&server);
}

#[test]
fn a_stream_that_is_broken_off_is_taken_up_again() {
    let held = Mutex::new(None);
    let server = Server::http(move |request| {
        let mut held = held.lock().unwrap();
        if request.is("tools/call") {
            *held = request.message("other", &json!({"total": 4}));
            as_events("id: e7\nretry: 10\ndata:\n\n")
        } else if request.header("last-event-id") == "e7" {
            as_events(&format!("data: {}\n\n", held.take().unwrap()))
        } else {
            request.answer()
        }
    });
    assert_eq!(fingerprint(&read(remote(&server.url)))["record_count"], 4);
}

#[test]
fn a_stateless_server_is_read() {
    let server = Server::http(|request| {
        if request.header("mcp-protocol-version") != "2026-07-28"
            || !request.is(request.header("mcp-method"))
        {
            return reply(400, "", "unsupported version");
        }
        let result = request.result(json!({
            "resultType": "complete", "supportedVersions": ["2026-07-28"],
            "capabilities": {"tools": {}}, "ttlMs": 0, "cacheScope": "private",
        }));
        let error = json!({"code": -32601, "message": "no such method"});
        let unknown = json!({"jsonrpc": "2.0", "id": request.body["id"], "error": error});
        let call =
            json!({"resultType": "complete", "content": [], "structuredContent": {"total": 5}});
        match request.header("mcp-method") {
            "server/discover" => reply(200, "", &result),
            "tools/call" => reply(200, "", &request.result(call)),
            _ => reply(404, "", &unknown.to_string()),
        }
    });
    assert_eq!(fingerprint(&read(remote(&server.url)))["record_count"], 5);
    assert!(server.requests().iter().all(|seen| seen.verb == "POST"));
}

#[track_caller]
fn assert_unchecked(source: Value, cause: &str) {
    let dir = Dir::ledger();
    declare(&dir, json!({"min_sources": 1}), &[source]);
    let warning = format!("UNCHECKED: api — {cause}");
    dir.meta(&["check"]).exits(3).says(&warning);
    let ledger = dir.meta(&["export"]).ok().says(cause);
    ledger.never_says("Private").never_says("127.0.0.1");
}

#[test]
#[ignore = "slow"]
fn each_bad_reply_is_unchecked_with_a_cause_that_is_safe_to_record() {
    let not_mcp = "the server's reply is not MCP";
    for (bad, cause) in [
        (
            reply(401, "", "Private"),
            "the server answered HTTP 401 (Unauthorized)",
        ),
        (reply(404, "", "Private"), "the server answered HTTP 404"),
        (
            reply(500, "", "Private") + STALL,
            "the server answered HTTP 500",
        ),
        (reply(200, "", "<html>Private</html>"), not_mcp),
        (reply(202, "", ""), not_mcp),
        (as_json(Some(r#"{"Private": 1}"#.into())), not_mcp),
        (as_events("data: Private\n\n") + STALL, not_mcp),
        (as_events(""), "the server closed the connection"),
        (
            "Private\r\n\r\n".into(),
            "the connection broke, or the reply is not HTTP",
        ),
    ] {
        let copy = bad.clone();
        assert_unchecked(remote(&Server::http(move |_| copy.clone()).url), cause);
        assert_unchecked(remote(&at_the_call(move |_| bad.clone()).url), cause);
    }
}

#[test]
fn a_refused_connection_is_unchecked() {
    // Bound, so that the port stays ours, but not listening.
    let socket = tokio::net::TcpSocket::new_v4().unwrap();
    socket.bind("127.0.0.1:0".parse().unwrap()).unwrap();
    let url = format!("http://{}/mcp", socket.local_addr().unwrap());
    assert_unchecked(remote(&url), "the connection was refused");
}

#[test]
fn a_stall_is_unchecked() {
    for server in [
        Server::http(|_| STALL.into()),
        at_the_call(|_| as_events(STALL)),
    ] {
        assert_unchecked(
            with(remote(&server.url), "timeout_sec", 0.5),
            "timed out after 0.5 s",
        );
    }
}

#[test]
fn the_size_limit_is_for_all_replies_together() {
    let padding = " ".repeat(9 << 20);
    let server = Server::http(move |request| match request.is("initialize") {
        true => request.answer() + &padding,
        false if request.is("tools/list") => as_events(&format!(":{padding}")),
        false => request.answer(),
    });
    assert_unreachable(
        &read(remote(&server.url)),
        "the server sent more than 16 MiB",
    );
    assert_session_ended(&server);
}

#[cfg(unix)]
#[test]
fn ctrl_c_ends_the_session_and_records_nothing() {
    use rustix::process::{Pid, Signal, kill_process};
    use std::os::unix::process::ExitStatusExt;

    let (called, call) = std::sync::mpsc::channel();
    let server = at_the_call(move |_| called.send(()).map(|()| STALL.into()).unwrap());
    let dir = Dir::ledger();
    let tip = dir.tip();
    declare(
        &dir,
        json!({}),
        &[with(remote(&server.url), "timeout_sec", 200)],
    );
    let mut check = dir.command(BINARY).arg("check").spawn().unwrap();
    call.recv_timeout(std::time::Duration::from_secs(200))
        .unwrap();
    kill_process(Pid::from_child(&check), Signal::INT).unwrap();
    assert_eq!(check.wait().unwrap().signal(), Some(Signal::INT.as_raw()));
    assert_session_ended(&server);
    assert_eq!(dir.tip(), tip);
}

#[test]
fn tls_needs_a_trusted_certificate_for_that_very_host() {
    let (dir, server) = (Dir::repo(), Server::https(Request::answer));
    let untrusted = "the server's certificate is not trusted";
    assert_unchecked(remote(&server.url), untrusted);
    dir.write("ca.pem", CA);
    let other_name = remote(&server.url.replace("127.0.0.1", "localhost"));
    declare(&dir, json!({}), &[with(other_name, "ca_file", "ca.pem")]);
    assert_unreachable(&check(&dir, &[]), untrusted);
    assert!(server.requests().is_empty());

    declare(
        &dir,
        json!({}),
        &[with(remote(&server.url), "ca_file", "ca.pem")],
    );
    assert_eq!(fingerprint(&check(&dir, &[]))["record_count"], 3);
    declare(&dir, json!({}), &[remote(&server.url)]);
    let run = Run::of(
        dir.command(BINARY)
            .args(CHECK)
            .env("SSL_CERT_FILE", "ca.pem"),
    );
    assert_eq!(fingerprint(&run)["record_count"], 3);
    let absent = with(remote(&server.url), "ca_file", "absent.pem");
    assert_unchecked(absent, "no certificate could be read from ca_file");
}

#[test]
fn nothing_follows_a_redirect_to_another_origin() {
    let elsewhere = Server::http(Request::answer);
    for status in [301, 302, 303, 307, 308] {
        let location = format!("Location: {}\r\n", elsewhere.url);
        let server = Server::http(move |_| reply(status, &location, ""));
        let api = remote(&server.url.replace("//", "//me:pw@"));
        let run = read(with(api, "headers", json!({"X-Api-Key": "k"})));
        assert_unreachable(&run, "a redirect that is not followed");
        assert_eq!(server.requests()[0].header("x-api-key"), "k");
        assert_eq!(
            server.requests()[0].header("authorization"),
            "Basic bWU6cHc="
        );
    }
    assert!(elsewhere.requests().is_empty());
}

#[test]
fn a_redirect_within_the_origin_is_followed_but_not_for_ever() {
    let server = Server::http(|request| match request.path.as_str() {
        "/mcp/" if request.header("x-team") == "blue" => request.answer(),
        _ => reply(307, "Location: /mcp/\r\n", ""),
    });
    let api = with(remote(&server.url), "headers", json!({"X-Team": "blue"}));
    assert_eq!(fingerprint(&read(api))["record_count"], 3);
    assert_unreachable(&read(remote(&server.url)), "HTTP 307");
}

#[test]
fn loopback_goes_through_no_proxy() {
    let (server, proxy) = (Server::http(Request::answer), Server::http(Request::answer));
    let dir = Dir::repo();
    declare(&dir, json!({}), &[remote(&server.url)]);
    let variables = ["http_proxy", "HTTP_PROXY", "ALL_PROXY"].map(|name| (name, &proxy.url));
    fingerprint(&Run::of(dir.command(BINARY).args(CHECK).envs(variables)));
    assert!(proxy.requests().is_empty());
}

#[test]
fn the_same_call_twice_is_no_second_copy() {
    let (dir, server) = (Dir::repo(), Server::http(Request::answer));
    let twin = source(
        "twin",
        "mcp_http",
        json!({"url": format!("{}#x", server.url)}),
    );
    declare(&dir, json!({}), &[remote(&server.url), twin.clone()]);
    check(&dir, &[])
        .exits(3)
        .says("the very same data as 'api'");
    let replica = with(twin, "tool_args", json!({"replica": 2}));
    declare(
        &dir,
        json!({"min_basis": "count"}),
        &[remote(&server.url), replica],
    );
    check(&dir, &[]).ok();
}

#[test]
fn contracts_and_pins_hold() {
    let serving =
        |tool| Server::http(move |seen| as_json(seen.message(tool, &json!({"total": 3}))));
    let dir = Dir::ledger();
    let object =
        |hint| json!({"expected_fields": {"total": hint}, "contract": "enforce", "min_sources": 1});
    declare(&dir, object("int"), &[remote(&serving("search").url)]);
    dir.meta(&["contract", "pin", "api"]).ok();
    check(&dir, &[]).ok();
    declare(&dir, object("str"), &[remote(&serving("find").url)]);
    check(&dir, &[])
        .exits(1)
        .says("'search'")
        .says("field 'total' is int, expected str");
}

#[test]
fn a_bad_url_or_header_is_named() {
    assert_unchecked(remote("no url"), "the url is not an http or https URL");
    let server = Server::http(Request::answer);
    let headers = |headers| with(remote(&server.url), "headers", headers);
    assert_unchecked(
        headers(json!({"X-A": "a\r\nX-B: b"})),
        "the header x-a has a control",
    );
    read(headers(json!({"Accept": "*/*"})))
        .exits(2)
        .says("belongs to the protocol");
    assert!(server.requests().is_empty());
}
