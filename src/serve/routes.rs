//! What each request is answered with. The book's page on the player lists the routes.

use std::sync::Arc;

use include_dir::{Dir, include_dir};
use oxhttp::model::header::{
    CACHE_CONTROL, CONTENT_SECURITY_POLICY, CONTENT_TYPE, X_CONTENT_TYPE_OPTIONS,
};
use oxhttp::model::{Body, Method, Request, Response, StatusCode};
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::puzzles::Choice;
use super::tasks::Task;
use super::timeline::Play;
use super::trouble::Trouble;
use super::{State, gate};
use crate::plan::shipped;
use crate::report::Report;

static PAGE: Dir = include_dir!("$CARGO_MANIFEST_DIR/web/page");

/// The page runs no script but its own, reaches no other server, and is shown in no other page.
const POLICY: &str = "default-src 'self'; img-src 'self' blob:; base-uri 'none'; \
                      form-action 'none'; frame-ancestors 'none'";

/// A request about one puzzle.
#[derive(Deserialize)]
struct About<T> {
    #[serde(flatten)]
    choice: Choice,
    #[serde(flatten)]
    rest: T,
}

/// The type of a body, and the body.
type Content = (&'static str, Body);

pub(super) fn respond(
    state: &Arc<State>,
    port: u16,
    request: &mut Request<Body>,
) -> Response<Body> {
    let answer = gate::admit(request, port).and_then(|()| route(state, request));
    let (status, (kind, body)) = match answer {
        Ok(content) => (StatusCode::OK, content),
        Err(trouble) => (trouble.status, as_json(trouble.details)),
    };
    let response = Response::builder()
        .status(status)
        .header(CONTENT_TYPE, kind)
        .header(CONTENT_SECURITY_POLICY, POLICY)
        .header(X_CONTENT_TYPE_OPTIONS, "nosniff")
        .header(CACHE_CONTROL, "no-store");
    response.body(body).expect("the headers are valid")
}

fn route(state: &Arc<State>, request: &mut Request<Body>) -> Result<Content, Trouble> {
    let (method, path) = (request.method().clone(), request.uri().path().to_owned());
    let job = path.strip_prefix("/api/jobs/").and_then(|id| id.parse().ok());
    let missing = || Trouble::refusal(StatusCode::NOT_FOUND, "there is no such page");
    match (method, &*path, job) {
        (Method::GET, "/api/status", _) => Ok(as_json(json!({
            "served": state.options.puzzle,
            "version": state.puzzles.version(),
            "jobs": state.jobs.running(),
        }))),
        (Method::GET, "/api/list", _) => Ok(as_json(shipped().json())),
        (Method::POST, "/api/scene", _) => {
            Ok(as_json(state.puzzles.load(&gate::read(request)?)?.scene()))
        }
        (Method::POST, "/api/play", _) => {
            let About::<Play> { choice, rest: play } = gate::read(request)?;
            state.puzzles.load(&choice)?.timeline(&play).map(as_json)
        }
        (Method::POST, "/api/jobs", _) => {
            let About::<Task> { choice, rest: task } = gate::read(request)?;
            let (loaded, shared) = (state.puzzles.load(&choice)?, state.clone());
            state.jobs.start(move |job| task.run(&shared, &loaded, job)).map(as_json)
        }
        (Method::GET, _, Some(id)) => state.jobs.ask(id).map(as_json),
        (Method::DELETE, _, Some(id)) => state.jobs.cancel(id).map(as_json),
        (Method::GET, "/", _) => embedded("index.html").ok_or_else(missing),
        (Method::GET, path, _) => path.strip_prefix('/').and_then(embedded).ok_or_else(missing),
        _ => Err(missing()),
    }
}

fn as_json(value: impl Serialize) -> Content {
    ("application/json", serde_json::to_vec(&value).expect("its keys are strings").into())
}

/// A file of the page. They are part of the program, so no path leads to the disk.
fn embedded(name: &str) -> Option<Content> {
    let kind = match name.rsplit_once('.')?.1 {
        "html" => "text/html; charset=utf-8",
        "css" => "text/css; charset=utf-8",
        "js" => "text/javascript; charset=utf-8",
        "svg" => "image/svg+xml",
        _ => return None,
    };
    Some((kind, PAGE.get_file(name)?.contents().into()))
}
