//! The order in which definitions are worked out.

use indexmap::IndexSet;
use itertools::Itertools;
use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use puzzlec_base::{Diagnostic, Mistakes, Span};

/// The indices of some definitions, each after all that it needs. Of each, `definitions` has the
/// name and those indices. A loop is reported with `hint`, and its members come in any order.
pub(super) fn in_order(
    definitions: &[(&Span, Vec<usize>)],
    hint: &str,
    mistakes: &mut Mistakes,
) -> Vec<usize> {
    let mut needs = DiGraphMap::new();
    for (index, (_, needed)) in definitions.iter().enumerate() {
        needs.add_node(index);
        needs.extend(needed.iter().map(|&needed| (index, needed)));
    }
    let components = kosaraju_scc(&needs);
    for component in
        components.iter().filter(|it| it.len() > 1 || needs.contains_edge(it[0], it[0]))
    {
        mistakes.add(circular(&needs, component, |index| definitions[index].0).hint(hint));
    }
    components.concat()
}

/// Names one loop among definitions that all need each other.
fn circular<'a>(
    needs: &DiGraphMap<usize, ()>,
    component: &[usize],
    name: impl Fn(usize) -> &'a Span,
) -> Diagnostic {
    const SHOWN: usize = 8;
    let component: IndexSet<usize> = component.iter().copied().sorted().collect();
    let mut path = IndexSet::new();
    let mut at = component[0];
    while path.insert(at) {
        at = needs.neighbors(at).find(|next| component.contains(next)).unwrap_or(at);
    }
    let circle = path.into_iter().skip_while(|&step| step != at).chain([at]);
    let circle = circle.map(name).collect_vec();
    let mut names = circle.iter().take(SHOWN + 1).map(|name| name.text()).collect_vec();
    names.extend((circle.len() > SHOWN + 1).then_some("…"));
    let message = format!("`{}` is defined by itself: {}", names[0], names.join(" -> "));
    let links = circle.iter().tuple_windows().take(SHOWN);
    links.fold(Diagnostic::new(message), |mistake, (user, used)| {
        mistake.label(user, format!("this needs `{}`", used.text()))
    })
}
