//! A share as text: one line of JSON, in ASCII, so that no shell or code page can alter it.
//!
//! The records here mirror the crate's own types, and *are* the stored format: later releases must
//! read what they write today. Whole numbers that can be large, and fractions, are strings. The
//! checksum is of the values and not of their spelling, so line ends and indentation are free.

use std::fmt::Write;
use std::sync::Arc;

use num_bigint::BigUint;
use num_rational::BigRational;
use puzzlec_base::diagnostic::Diagnostic;
use puzzlec_base::option::option;
use puzzlec_census::Shard;
use serde::{Deserialize, Deserializer, Serialize, Serializer};
use serde_json::{Value as Json, json};
use serde_with::{As, DeserializeAs, DisplayFromStr as Text, SerializeAs};

use super::Share;
use super::part::{ByCases, ByCosets, HardCase, Part, Split};
use crate::expr::Value;
use crate::plan::census::Scale;
use crate::plan::{Analysis, MethodBound, Sample, Study, ValueStudy};
use crate::puzzle::{Cost, GivenMetric};
use crate::store::fingerprint;

/// The key that marks a share, and its value: the version of the format.
const MARK: &str = "puzzlec_share";
const VERSION: u64 = 1;
const CHECKSUM: &str = "checksum";

impl Share {
    pub fn to_text(&self) -> String {
        let note = format!("Share {}, and no result: join all with `puzzlec merge`.", self.shard);
        let mut object = json!({ MARK: VERSION, "note": note, "by": env!("CARGO_PKG_VERSION") });
        let record = ShareRecord::serialize(self, serde_json::value::Serializer);
        if let (Some(object), Ok(Json::Object(record))) = (object.as_object_mut(), record) {
            object.extend(record);
        }
        object[CHECKSUM] = json!(checksum(object.clone()));
        let mut text = String::new();
        for unit in object.to_string().encode_utf16() {
            match u8::try_from(unit) {
                Ok(byte @ ..=b'~') => text.push(byte.into()),
                _ => write!(text, "\\u{unit:04x}").expect("a string takes any text"),
            }
        }
        text + "\n"
    }

    /// The shares in a text, which messages call `name`. Other lines are passed over, since a job
    /// scheduler can mix in those of standard error.
    pub(super) fn read_all(name: &str, mut text: &str) -> Result<Vec<Self>, Diagnostic> {
        if text.trim().is_empty() {
            return Err(Diagnostic::new(format!("{name} is empty"))
                .hint("its job may have failed, or not have finished"));
        }
        let mut shares = Vec::new();
        while !text.is_empty() {
            // Files that are joined end to end each bring their byte order mark.
            text = text.trim_start_matches(|c: char| c.is_whitespace() || c == '\u{feff}');
            if !text.starts_with('{') {
                text = text.split_once('\n').map_or("", |(_, rest)| rest);
                continue;
            }
            let mut values = serde_json::Deserializer::from_str(text).into_iter();
            let object = values.next().expect("the text is not blank").map_err(|cause| {
                damaged(name, if cause.is_eof() { "it is cut short" } else { "it is not JSON" })
            })?;
            shares.push(Self::from_json(name, object)?);
            text = &text[values.byte_offset()..];
        }
        if shares.is_empty() { Err(not_a_share(name)) } else { Ok(shares) }
    }

    fn from_json(name: &str, mut object: Json) -> Result<Self, Diagnostic> {
        let stated = object.as_object_mut().and_then(|object| object.remove(CHECKSUM));
        match object[MARK].as_u64() {
            None if stated.is_none() => return Err(not_a_share(name)),
            Some(version) if version > VERSION => {
                let reads = format!("this puzzlec reads format {VERSION}");
                return Err(Diagnostic::new(format!("{name} has format {version}, and {reads}"))
                    .hint("merge with the puzzlec that wrote it, or a later one"));
            }
            _ if stated != Some(json!(checksum(object.clone()))) => {
                return Err(damaged(name, "its checksum is wrong"));
            }
            _ => {}
        }
        let share =
            ShareRecord::deserialize(object).map_err(|it| damaged(name, &it.to_string()))?;
        let Shard { number, count } = share.shard;
        Shard::new(number, count).map(|_| share).ok_or_else(|| damaged(name, "it has no number"))
    }
}

fn checksum(mut object: Json) -> String {
    object.sort_all_objects();
    fingerprint(&object)
}

fn damaged(name: &str, how: &str) -> Diagnostic {
    Diagnostic::new(format!("{name} is damaged: {how}"))
        .hint("copy it afresh, or run that share again")
}

fn not_a_share(name: &str) -> Diagnostic {
    Diagnostic::new(format!("{name} holds no share")).hint(format!(
        "a share is what `puzzlec analyze … {} 3/16` prints when it succeeds",
        option("shard")
    ))
}

/// The analysis, but for its studies, as it is stored.
pub(super) fn heading(analysis: &Analysis) -> Option<Json> {
    HeadingRecord::serialize(analysis, serde_json::value::Serializer).ok()
}

/// Lets records be used inside lists and options.
macro_rules! stored_as {
    ($($own:ty: $record:ty),*) => {$(
        impl SerializeAs<$own> for $record {
            fn serialize_as<S: Serializer>(own: &$own, to: S) -> Result<S::Ok, S::Error> {
                Self::serialize(own, to)
            }
        }

        impl<'de> DeserializeAs<'de, $own> for $record {
            fn deserialize_as<D: Deserializer<'de>>(from: D) -> Result<$own, D::Error> {
                Self::deserialize(from)
            }
        }
    )*};
}

stored_as!(
    Part: PartRecord, HardCase: HardCaseRecord, MethodBound: MethodRecord, Sample: SampleRecord,
    ValueStudy: ValueStudyRecord
);

#[derive(Serialize, Deserialize)]
#[serde(remote = "Share")]
struct ShareRecord {
    #[serde(with = "ShardRecord", flatten)]
    shard: Shard,
    question: String,
    #[serde(with = "HeadingRecord")]
    heading: Analysis,
    #[serde(with = "As::<Vec<PartRecord>>")]
    parts: Vec<Part>,
    #[serde(with = "As::<Vec<ValueStudyRecord>>")]
    values: Vec<ValueStudy>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Shard")]
struct ShardRecord {
    #[serde(rename = "share")]
    number: usize,
    #[serde(rename = "of")]
    count: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Analysis")]
struct HeadingRecord {
    puzzle: String,
    orbits: Vec<(String, usize, usize)>,
    metric: String,
    moves: Vec<String>,
    free_moves: Vec<String>,
    turns: usize,
    #[serde(with = "As::<Text>")]
    positions: BigUint,
    #[serde(with = "As::<Text>")]
    group_order: BigUint,
    by_grip: bool,
    #[serde(with = "As::<Option<MethodRecord>>")]
    method: Option<MethodBound>,
    #[serde(skip)]
    studies: Vec<Study>,
    #[serde(skip)]
    value_studies: Vec<ValueStudy>,
    #[serde(skip)]
    given: Option<GivenMetric>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "MethodBound")]
struct MethodRecord {
    name: String,
    stops: Vec<String>,
    turns: Vec<usize>,
    solves: bool,
    joined: bool,
    #[serde(skip)]
    bound: Option<Cost>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Part")]
struct PartRecord {
    #[serde(with = "StudyRecord")]
    study: Study,
    #[serde(with = "SplitRecord")]
    split: Split,
    #[serde(with = "As::<Vec<Text>>", rename = "partial_counts")]
    counts: Vec<u128>,
    #[serde(with = "As::<Vec<HardCaseRecord>>")]
    hardest: Vec<HardCase>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Study")]
struct StudyRecord {
    name: String,
    metric: String,
    moves: Vec<String>,
    whole_puzzle: bool,
    #[serde(with = "As::<Text>")]
    total: BigUint,
    #[serde(with = "As::<Text>")]
    unsolvable: BigUint,
    #[serde(with = "As::<Option<SampleRecord>>")]
    sample: Option<Sample>,
    #[serde(with = "As::<Vec<(Text, Text)>>")]
    rows: Vec<(Cost, BigUint)>,
    complete: bool,
    #[serde(with = "As::<Text>")]
    lower_bound: Cost,
    #[serde(with = "As::<Option<Text>>", default, skip_serializing_if = "Option::is_none")]
    scrambled_mean: Option<BigRational>,
    antipodes: Vec<String>,
    #[serde(with = "As::<Option<(Text, Option<Text>)>>")]
    next: Option<(Cost, Option<BigUint>)>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Sample")]
struct SampleRecord {
    #[serde(with = "As::<Text>")]
    size: u64,
    #[serde(with = "As::<Text>")]
    seed: u64,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Split", rename_all = "lowercase")]
enum SplitRecord {
    Whole { owner: usize },
    Cases(#[serde(with = "ByCasesRecord")] ByCases),
    Cosets(#[serde(with = "ByCosetsRecord")] ByCosets),
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ByCases")]
struct ByCasesRecord {
    layout: String,
    weight: u64,
    #[serde(with = "As::<Vec<Text>>")]
    distances: Vec<Cost>,
    #[serde(with = "As::<Option<Text>>")]
    depth: Option<f64>,
    hardest: Option<usize>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ByCosets")]
struct ByCosetsRecord {
    layout: String,
    weight: u64,
    #[serde(with = "As::<Text>")]
    classes: BigUint,
    steps: Vec<(u64, usize)>,
    counting_bound: u64,
    #[serde(with = "ScaleRecord", flatten)]
    scale: Scale,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "Scale")]
struct ScaleRecord {
    #[serde(with = "As::<Text>")]
    unit: Cost,
    copies: usize,
    reduction: usize,
    key_bytes: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "HardCase")]
struct HardCaseRecord {
    task: usize,
    case: String,
    scramble: Option<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(remote = "ValueStudy")]
struct ValueStudyRecord {
    name: String,
    moves: Vec<String>,
    orbits: Vec<String>,
    held: Option<String>,
    conditions: Vec<String>,
    #[serde(with = "As::<Text>")]
    all: BigUint,
    #[serde(with = "As::<Vec<(ValueRecord, Text)>>")]
    rows: Vec<(Value, BigUint)>,
}

/// What a study can count.
#[derive(Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum ValueRecord {
    Number(#[serde(with = "As::<Text>")] BigRational),
    Truth(bool),
    Word(String),
}

impl SerializeAs<Value> for ValueRecord {
    fn serialize_as<S: Serializer>(value: &Value, to: S) -> Result<S::Ok, S::Error> {
        match value {
            Value::Number(number) => Self::Number(number.ratio()),
            Value::Truth(holds) => Self::Truth(*holds),
            word => Self::Word(word.to_string()),
        }
        .serialize(to)
    }
}

impl<'de> DeserializeAs<'de, Value> for ValueRecord {
    fn deserialize_as<D: Deserializer<'de>>(from: D) -> Result<Value, D::Error> {
        Ok(match Self::deserialize(from)? {
            Self::Number(ratio) => Value::Number(ratio.into()),
            Self::Truth(holds) => Value::Truth(holds),
            Self::Word(word) => Value::Word(Arc::new(word)),
        })
    }
}
