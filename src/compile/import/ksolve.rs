//! The definitions of ksolve+ and twsearch, which share most of one format.

use std::collections::HashMap;
use std::sync::Arc;

use puzzlec_base::{Diagnostic, Mistakes, Source, Span, mistake, option};

use super::AMOUNT;
use super::commands::{Command, Commands, Keyword};
use super::definition::{Action, Declared, Definition, Role, Shuffle, check_name};
use super::rows::{self, Rows, Shape};
use super::{names_rotation, restrictions};
use crate::puzzle::Mark;
use crate::syntax::tree::{Spanned, Term};

/// Either tool's commands are read in any file. This settles what the two would read differently.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    /// No move is a rotation, and a twist wraps round.
    Ksolve,
    Twsearch,
}

/// With no `dialect`, the file is twsearch's unless it has a command that twsearch lacks.
pub(super) fn read(
    source: &Arc<Source>,
    dialect: Option<Dialect>,
    mistakes: &mut Mistakes,
) -> Option<Definition> {
    use Keyword::*;
    let is_ksolves = |command: Command| {
        matches!(command.keyword, Some(Block | Ignore | ForbiddenPairs | ForbiddenGroups))
    };
    let dialect = dialect.unwrap_or_else(|| match Commands::of(source).any(is_ksolves) {
        true => Dialect::Ksolve,
        false => Dialect::Twsearch,
    });
    let mut reader = Reader { definition: Definition::new(1), dialect, solved: None };
    let (mut later, mut is_sound) = (Vec::new(), true);
    for command in Commands::of(source) {
        if matches!(command.keyword, Some(Illegal | Block | ForbiddenPairs | ForbiddenGroups)) {
            later.push(command);
        } else if mistakes.keep(reader.command(&command)).is_none() {
            is_sound = false;
            // What follows a broken set or an unknown block would only repeat the news.
            if matches!(command.keyword, None | Some(Set)) || mistakes.overflowed() {
                break;
            }
        }
    }
    is_sound.then_some(())?;
    mistakes.keep(reader.check_whole(source))?;
    let mut definition = reader.definition;
    restrictions::add(&mut definition, &later, mistakes)?;
    Some(definition)
}

struct Reader {
    definition: Definition,
    dialect: Dialect,
    /// The keyword that gave the solved position.
    solved: Option<Span>,
}

impl Reader {
    fn command(&mut self, command: &Command) -> Result<(), Diagnostic> {
        use Keyword::*;
        match command.keyword.ok_or_else(|| command.unknown())? {
            Name => self.definition.title = command.arguments.first().cloned(),
            Set => {
                let [name, slots, twist] = command.exactly("Set CORNERS 8 3")?;
                if name.text().starts_with(|c: char| c.is_ascii_digit() || "?-".contains(c)) {
                    return Err(Diagnostic::new("a set's name cannot start like a number")
                        .label(name, "this would be read as a row")
                        .hint("write it like `Set CORNERS 8 3`"));
                }
                self.definition.add_set(name, slots, twist)?;
            }
            Solved => self.solved(command, 1)?,
            StartState => self.solved(command, 0)?,
            keyword @ (Move | MoveTransformation) => {
                let [name] = command.exactly("Move R")?;
                let body = rows::body(command, &self.definition.shapes)?;
                let shuffles = body.iter().map(|rows| self.shuffle(rows, keyword == Move));
                let action = Action::Shuffles(shuffles.collect::<Result<_, _>>()?);
                self.add_move(name, Role::Generator, action)?;
            }
            MoveAlias => {
                let [name, meant] = command.exactly("MoveAlias Rw r")?;
                let turns_all = self.is_rotation(meant.text().trim_end_matches(AMOUNT));
                let role = if turns_all { Role::Rotation } else { Role::Alias };
                self.add_move(name, role, sequence(name, std::slice::from_ref(meant)))?;
            }
            MoveSequence => match &command.arguments[..] {
                [name, words @ ..] if !words.is_empty() => {
                    self.add_move(name, Role::Generator, sequence(name, words))?;
                }
                _ => return Err(command.too_short("MoveSequence Sexy R U R' U'")),
            },
            // It only permits `?` in scrambles, which is always permitted here.
            Ignore => drop(rows::body(command, &self.definition.shapes)?),
            // ksolve+ passes over these too.
            ParallelMoves | Multiplicators | MoveLimits => command.check_closed(|_| false)?,
            _ => {
                return Err(mistake!("`{}` has no place in a definition", command.head.text())
                    .label(&command.head, "this belongs in a scramble file")
                    .hint(format!(
                        "name the definition first: `solve PUZZLE {} SCRAMBLES`",
                        option("input")
                    )));
            }
        }
        Ok(())
    }

    fn is_rotation(&self, name: &str) -> bool {
        self.dialect == Dialect::Twsearch && names_rotation(name)
    }

    fn add_move(&mut self, name: &Span, role: Role, action: Action) -> Result<(), Diagnostic> {
        check_name(name)?;
        let role = if self.is_rotation(name.text()) { Role::Rotation } else { role };
        self.definition.moves.push(Declared { name: name.clone(), role, action });
        Ok(())
    }

    /// `first` is the number of the first label.
    fn solved(&mut self, command: &Command, first: i64) -> Result<(), Diagnostic> {
        command.exactly::<0>(command.head.text())?;
        if let Some(earlier) = self.solved.replace(command.head.clone()) {
            return Err(Diagnostic::new("the solved position is given twice").repeated(
                "given",
                &command.head,
                &earlier,
            ));
        }
        for rows in rows::body(command, &self.definition.shapes)? {
            let shape = self.definition.shapes[rows.set];
            let mut firsts = HashMap::new();
            for (slot, piece) in rows.pieces.iter().enumerate() {
                let label = rows::integer(piece).map_err(|mistake| match piece.text() {
                    "?" => mistake.hint("to leave pieces unsolved, give them one label"),
                    _ => mistake,
                })? - first;
                let written = rows.twists.as_ref().map(|twists| &twists[slot]);
                let (twist, period) = match written {
                    Some(word) if word.text() == "?" => (0, 1),
                    Some(word) => (self.twist(word, &rows, shape)? % shape.twist, shape.twist),
                    None => (0, shape.twist),
                };
                let (earlier, its_period) = *firsts.entry(label).or_insert((written, period));
                if let Some((word, earlier)) = written.zip(earlier).filter(|_| its_period != period)
                {
                    return Err(Diagnostic::new("alike pieces disagree on whether twist matters")
                        .label(word, format!("this is a piece {}", piece.text()))
                        .label(earlier, "and so is this")
                        .hint("write `?` for all of them or for none"));
                }
                self.definition.sets[rows.set].solved[slot] = Mark { label, twist, period };
            }
        }
        Ok(())
    }

    /// In a set that has no twist, ksolve+ takes any twist as a mark that the piece is carried.
    fn twist(&self, word: &Span, rows: &Rows, shape: Shape) -> Result<usize, Diagnostic> {
        match self.dialect {
            _ if shape.twist == 1 => Ok(usize::from(rows::integer(word)? != 0)),
            // twsearch refuses a twist that is too large, which is likely a piece in the wrong row.
            Dialect::Twsearch if rows::integer(word)? >= 0 => {
                let what = || format!("a twist of `{}`", rows.name.text());
                rows::bounded(word, 0, shape.twist - 1, what)
            }
            _ => rows::modulo(word, shape.twist),
        }
    }

    /// A `Move` counts from 1, and lists twists by the slot that a piece leaves.
    fn shuffle(&self, rows: &Rows, is_move: bool) -> Result<Shuffle, Diagnostic> {
        let shape = self.definition.shapes[rows.set];
        let sources = rows::permutation(&rows.pieces, usize::from(is_move), &rows.name)?;
        let twist = |(slot, &source): (usize, &usize)| match &rows.twists {
            Some(twists) => self.twist(&twists[if is_move { source } else { slot }], rows, shape),
            None => Ok(0),
        };
        let twists = sources.iter().enumerate().map(twist).collect::<Result<_, _>>()?;
        Ok(Shuffle { set: rows.set, sources, twists })
    }

    fn check_whole(&self, source: &Source) -> Result<(), Diagnostic> {
        let moves = &self.definition.moves;
        let (missing, hint) = if self.definition.sets.is_empty() {
            ("`Set`", "start with one, like `Set CORNERS 8 3`")
        } else if self.solved.is_none() {
            ("`Solved`", "add the lines `Solved` and `End` if every piece is different")
        } else if moves.is_empty() {
            ("`Move`", "add one after `Solved`")
        } else if moves.iter().all(|declared| declared.role != Role::Generator) {
            (
                "`Move` but rotations",
                "twsearch takes `x`, `y`, `z` and names like `Uv` for rotations",
            )
        } else {
            return Ok(());
        };
        Err(mistake!("`{}` has no {missing}", source.name).hint(hint))
    }
}

/// twsearch parts moves at commas too.
fn sequence(name: &Span, words: &[Span]) -> Action {
    let moves = |word: &Span| {
        let parts = word.text().split(',').scan(0, |start, part| {
            let bytes = *start..*start + part.len();
            *start = bytes.end + 1;
            Some(bytes)
        });
        let parts = parts.filter(|bytes| !bytes.is_empty());
        parts.map(|bytes| Term::Word(word.part(bytes))).collect::<Vec<_>>()
    };
    Action::Sequence(Spanned { value: words.iter().flat_map(moves).collect(), span: name.clone() })
}
