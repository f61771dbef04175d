//! What a file or a list says stays text in CSV, Markdown and SVG, as their own parsers read them.

use std::fs;

use pulldown_cmark::{Event, Options, Parser, Tag};

use crate::common::Folder;

const TITLE: &str = "=1+1|<b>*[x](y)*</b>&amp;`c`";
const PHRASE: &str = "@[x](y)|<i*";

fn folder() -> Folder {
    let folder = Folder::new();
    let definition = format!(
        "puzzle \"{TITLE}\"
        orbit _beads_ {{ _a_ _b_ _c_ }}
        move _A_ {{ (_a_ _b_ _c_) }}
        move _B_ {{ (_a_ _b_) }}
        notation \"{PHRASE}\" = _B_
        metric _m_ = powers <_A_ _B_>
        goal _g_ = solved(_a_)
        study _s_ {{ goal _g_ }}
        method _two_ = _g_ -> solved
        buffer _a_
        expect order(_A_) 3"
    );
    folder.write("a.puz", &definition);
    folder.write("list.txt", &format!("_B_\n{TITLE}\n"));
    folder.write(
        "v.puz",
        &format!(
            "use \"a\"\nstudy _v_ {{ value if _beads_.parity == 1 then \"{TITLE}\" else \"-a\" }}"
        ),
    );
    folder
}

/// Each command, and something from the file that it must print.
const COMMANDS: [(&str, &str); 10] = [
    ("analyze a.puz", TITLE),
    ("analyze a.puz --method _two_", "_g_"),
    ("analyze v.puz --study _v_", TITLE),
    ("solve a.puz --input list.txt", PHRASE),
    ("algs a.puz --from _g_", "_A_"),
    ("scramble a.puz --moves _B_ --seed 1 --count 9", PHRASE),
    ("memo a.puz _B_", "_beads_"),
    ("apply a.puz _B_", PHRASE),
    ("check a.puz", TITLE),
    ("test a.puz", "_A_"),
];

#[test]
fn no_cell_is_a_formula() {
    let folder = folder();
    for (args, shown) in COMMANDS {
        let text = folder.run(&format!("{args} --format csv")).stdout;
        let reader = csv::ReaderBuilder::new().has_headers(false).from_reader(text.as_bytes());
        let records: Vec<_> = reader.into_records().map(Result::unwrap).collect();
        let cells = || records.iter().flatten();
        assert!(cells().any(|cell| cell.contains(shown)), "`{args}`: {text}");
        assert!(!cells().any(|cell| cell.starts_with(['=', '+', '-', '@'])), "`{args}`: {text}");
    }
}

#[test]
fn no_name_is_markup() {
    let folder = folder();
    for (args, shown) in COMMANDS {
        let markdown = folder.run(&format!("{args} --format markdown")).stdout;
        let mut text = String::new();
        for event in Parser::new_ext(&markdown, Options::ENABLE_TABLES) {
            match event {
                Event::Text(part) => text += &part,
                Event::Html(_)
                | Event::InlineHtml(_)
                | Event::Code(_)
                | Event::Start(Tag::Link { .. } | Tag::Emphasis) => panic!("`{args}`: {markdown}"),
                _ => text.push('\n'),
            }
        }
        assert!(text.contains(shown), "`{args}`: {markdown}");
    }
}

#[test]
fn no_name_is_an_element_of_a_chart() {
    let folder = folder();
    for args in ["a.puz", "v.puz --study _v_"] {
        assert_eq!(folder.run(&format!("analyze {args} --plot a.svg")).code, 0);
        let svg = fs::read_to_string(folder.path("a.svg")).unwrap();
        let chart = roxmltree::Document::parse(&svg).unwrap();
        assert!(chart.descendants().all(|node| !node.has_tag_name("b")), "{svg}");
        assert!(
            chart.descendants().any(|node| node.text().is_some_and(|it| it.contains(TITLE))),
            "{svg}"
        );
    }
}
