//! Keeps names from a definition as plain text, whatever reads them next.

pub(crate) use puzzlec_base::diagnostic::inert;
pub(super) use puzzlec_base::diagnostic::inert_char;
use puzzlec_base::is_active;

/// The text as one line that starts no link, emphasis, HTML or table cell.
pub(super) fn markdown(text: &str) -> String {
    let mut escaped = String::new();
    for c in text.chars().map(inert_char) {
        if r"\`*_[]<>|#&~$".contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}

/// The text as one line of characters that XML allows. Its markup is escaped when it is written.
pub(super) fn xml(text: &str) -> String {
    inert(text).replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
}

/// The text as one line that starts no tag or entity.
pub(super) fn html(text: &str) -> String {
    svg::node::Text::new(xml(text)).to_string()
}

/// One line of JSON. serde_json leaves DEL, C1 and direction controls raw, so they are escaped here.
pub(crate) fn json(value: &impl serde::Serialize) -> String {
    let mut escaped = String::new();
    for c in serde_json::to_string(value).expect("its keys are strings").chars() {
        if is_active(c) {
            escaped += &format!("\\u{:04x}", c as u32);
        } else {
            escaped.push(c);
        }
    }
    escaped + "\n"
}

/// CSV in which no cell is a formula: a spreadsheet takes a leading `'` to mean text.
pub(super) fn csv(records: &[Vec<String>]) -> String {
    let cell = |text: &String| {
        let text = inert(text);
        let is_negative = text.strip_prefix('-').is_some_and(|size| {
            !size.is_empty() && size.bytes().all(|byte| byte.is_ascii_digit() || byte == b'.')
        });
        let is_formula = text.trim_start().starts_with(['=', '+', '-', '@']) && !is_negative;
        if is_formula { format!("'{text}") } else { text }
    };
    let mut writer = csv::Writer::from_writer(Vec::new());
    for record in records {
        writer.write_record(record.iter().map(cell)).expect("records have equal lengths");
    }
    String::from_utf8(writer.into_inner().expect("written to memory")).expect("made of strings")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn controls_become_visible() {
        assert_eq!(inert("a\x1b[2J\n\u{9b}\u{202e}é"), "a␛[2J␊\u{fffd}\u{fffd}é");
    }

    #[test]
    fn json_keeps_controls_but_escapes_them() {
        assert_eq!(json(&"\x1b\x7f\u{9b}é"), "\"\\u001b\\u007f\\u009bé\"\n");
    }

    #[test]
    fn csv_cells_are_never_formulas() {
        let record = ["=1+1", " @a", "a,\"b\"", "12", "-4.5", "-4+5"].map(String::from).to_vec();
        assert_eq!(csv(&[record]), "'=1+1,' @a,\"a,\"\"b\"\"\",12,-4.5,'-4+5\n");
    }
}
