//! The `facelets` statement, which puts the faces in order.

use itertools::Itertools;

use crate::compile::scope::Scope;
use crate::diagnostic::{Diagnostic, Mistakes, Span, excerpt, suggest};
use crate::puzzle::{Face, FaceNames, Solid};
use crate::syntax::tree::Declaration;

pub(super) fn order_faces(scope: &Scope, solid: Option<&mut Solid>, mistakes: &mut Mistakes) {
    let Some(Declaration { name: keyword, body: Some(written) }) = &scope.facelets else { return };
    match solid {
        Some(solid) => {
            if let Some(order) = mistakes.keep(order(keyword, written, solid)) {
                solid.facelet_order = order;
            }
        }
        None if scope.solid.is_none() => mistakes.add(
            Diagnostic::new("facelets need a solid")
                .label(keyword, "there are no faces to put in order")
                .hint("add a line such as `solid cube`"),
        ),
        None => {}
    }
}

fn order(keyword: &Span, written: &[Span], solid: &Solid) -> Result<Vec<Face>, Diagnostic> {
    let mut order = Vec::new();
    for name in written {
        let face = FaceNames(&solid.faces).find(name.text()).ok_or_else(|| {
            Diagnostic::new(format!("a {} has no face `{}`", solid.name, excerpt(name.text())))
                .label(name, "not a face")
                .hint(suggest(name.text(), "faces", solid.faces.iter().copied()))
        })?;
        if let Some(first) = order.iter().position(|&listed| listed == face) {
            return Err(Diagnostic::new(format!("the face `{}` is listed twice", name.text()))
                .label(name, "listed again here")
                .label(&written[first], "first listed here")
                .hint("list each face once"));
        }
        order.push(face);
    }
    let missing = (0..solid.faces.len()).filter(|face| !order.contains(face));
    match missing.map(|face| solid.faces[face]).join(" ") {
        missing if missing.is_empty() => Ok(order),
        missing => Err(Diagnostic::new("`facelets` must list every face")
            .label(keyword, "this leaves some out")
            .hint(format!("add {missing}"))),
    }
}
