//! Keeps out every page but our own.
//!
//! Only this machine can connect, but any site that its browser has open can try to. A site that
//! points its own name at 127.0.0.1 is told by `Host`, and any other by `Origin`.

use std::io::Read;

use oxhttp::model::header::{CONTENT_TYPE, HOST, ORIGIN};
use oxhttp::model::{Body, Request, StatusCode};
use serde::de::DeserializeOwned;

use super::trouble::Trouble;

/// The largest body of a request.
const BODY_BYTES: u64 = 1 << 20;

pub(super) fn admit(request: &Request<Body>, port: u16) -> Result<(), Trouble> {
    // A browser leaves out the port if it is HTTP's own.
    let suffix = if port == 80 { String::new() } else { format!(":{port}") };
    let headers = request.headers();
    let mut hosts = ["127.0.0.1", "localhost"].into_iter().map(|name| format!("{name}{suffix}"));
    let Some(host) = hosts.find(|host| headers.get(HOST).is_some_and(|given| given == host)) else {
        let message = format!("this server answers only as 127.0.0.1{suffix} or localhost{suffix}");
        return Err(Trouble::refusal(StatusCode::FORBIDDEN, message));
    };
    if headers.get_all(ORIGIN).iter().any(|origin| *origin != format!("http://{host}")) {
        return Err(Trouble::refusal(
            StatusCode::FORBIDDEN,
            "this server answers only its own page",
        ));
    }
    Ok(())
}

/// The request's JSON. It must be marked so, which a form on another site cannot do.
pub(super) fn read<T: DeserializeOwned>(request: &mut Request<Body>) -> Result<T, Trouble> {
    let kind = request.headers().get(CONTENT_TYPE).and_then(|kind| kind.to_str().ok());
    if kind.and_then(|kind| kind.split(';').next()) != Some("application/json") {
        let message = "the request must be `application/json`";
        return Err(Trouble::refusal(StatusCode::UNSUPPORTED_MEDIA_TYPE, message));
    }
    let unreadable = |cause: &dyn std::error::Error| {
        Trouble::refusal(StatusCode::BAD_REQUEST, format!("cannot read the request: {cause}"))
    };
    let mut bytes = Vec::new();
    request
        .body_mut()
        .take(BODY_BYTES + 1)
        .read_to_end(&mut bytes)
        .map_err(|it| unreadable(&it))?;
    if bytes.len() as u64 > BODY_BYTES {
        return Err(Trouble::refusal(
            StatusCode::PAYLOAD_TOO_LARGE,
            "a request may have at most 1 MiB",
        ));
    }
    serde_json::from_slice(&bytes).map_err(|cause| unreadable(&cause))
}
