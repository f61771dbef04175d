//! Times the first share of some counts, on one thread, as the shares get more numerous.
//!
//! ```sh
//! cargo bench --bench shards -- [FILTER]
//! ```

mod timing;

use std::io;
use std::process::ExitCode;

use timing::{print_header, print_row, puzzlec};

/// Each question, with the numbers of shares.
const TASKS: [(&str, &[usize]); 4] = [
    ("333 --depth 9", &[1, 4, 16]),
    ("333 --depth 10", &[8, 64]),
    ("megaminx --depth 6", &[1, 4, 16]),
    ("studies/cross --study neutral", &[1, 4, 16]),
];

fn main() -> ExitCode {
    timing::run(compare)
}

fn compare(filter: &str) -> io::Result<()> {
    print_header("Fewest shares");
    for (question, counts) in TASKS.into_iter().filter(|(question, _)| question.contains(filter)) {
        let mut fewest = None;
        for count in counts {
            let args = format!("{question} --shard 1/{count}");
            let share = puzzlec(&format!("analyze {args} --threads 1"), "puzzlec_share")?;
            print_row(&format!("`{args}`"), share, fewest);
            fewest.get_or_insert(share);
        }
    }
    Ok(())
}
