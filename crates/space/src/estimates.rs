//! What the planners take each kind of work to cost, in nanoseconds on one core.
//!
//! They are constants, so that every machine plans alike. Only their ratios decide a choice, which
//! `cargo bench -- planner` checks against timings.
//!
//! Those of [`cosets`] and [`proof`] decide how work is shared out, so shards and shares that were
//! made with other values would not fit together. Those of [`grid`] decide the layout in a work
//! folder, and how far a census goes by default.

/// A census on a grid.
pub mod grid {
    /// A step from a state, where the tables stay in cache.
    pub const STEP: f64 = 0.4;
    /// A visit to a row, by one sym-move.
    pub const VISIT: f64 = 300.0;
    /// A sym-move that is not stored, for each block, over all the levels that have its row.
    pub const SYM_MOVE: f64 = 1500.0;

    /// A step from a state. Tables that outgrow the caches are read from memory on every visit.
    pub fn step(table_bytes: f64) -> f64 {
        match table_bytes {
            ..=4e5 => STEP,
            ..=16e6 => 0.6,
            _ => 1.2,
        }
    }

    /// Working out a sym-move.
    pub fn building_sym_move(degree: f64, conjugations: f64) -> f64 {
        100.0 + 2.0 * degree + 2.0 * conjugations
    }

    /// For each column: working out its image from so many places, and listing it.
    pub fn column_image(places: f64) -> f64 {
        10.0 + places
    }

    pub fn column(tables: f64, degree: f64) -> f64 {
        tables + 100.0 + 2.0 * degree
    }
}

/// A census by sorted levels.
pub mod sorted {
    /// Finding a key.
    pub const KEY: f64 = 150.0;
    /// Trying a step and sorting the child: with no symmetry, and else for each place and side.
    pub const CHILD: f64 = 40.0;
    pub const PLACE: f64 = 5.0;
}

/// A census by cosets.
pub mod cosets {
    /// Planning it, for each sticker.
    pub const PLANNING: f64 = 1.8e6;
    /// The least that a class of positions takes.
    pub const CLASS: f64 = 20.0;
    /// Listing a coset, trying a word on one, and finding a word under guards.
    pub const LIST: f64 = 300.0;
    pub const LOOK_UP: f64 = 25.0;
    pub const FIND_WORD: f64 = 400.0;
    /// Making one line of a product from one page, and being rid of the product's repeats.
    pub const MAKE: f64 = 3.0;
    pub const DEDUPLICATE: f64 = 10.0;
}

/// A work folder.
pub mod disk {
    /// Reading or writing a byte on a modest disk.
    pub const BYTE: f64 = 4.0;
}

/// A tally.
pub mod tally {
    /// A look-up in a table, and one in a memo.
    pub const LOOK_UP: f64 = 2000.0;
    pub const RECALL: f64 = 40.0;
}

/// A proof by cosets.
pub mod proof {
    /// A seed, a loop on one bit, and laying out a pattern.
    pub const SEED: f64 = 25.0;
    pub const BIT: f64 = 0.012;
    pub const PATTERN: f64 = 3000.0;
    /// Starting on a coset, and a step from one as they are listed.
    pub const COSET: f64 = 2e4;
    pub const COSET_STEP: f64 = 3.0;
    /// The loops that a pass takes as long as, where one bit stands for a face's orbit.
    pub const FACTORED_LOOPS: f64 = 2.5;

    /// How many times longer a seed takes. Where the cosets are many, few prefixes share a list of
    /// suffixes.
    pub fn dearness(cosets: f64) -> f64 {
        1.0 + cosets.sqrt() / 3000.0
    }

    /// How many times longer all work takes on bitmaps of so many bytes, which may outgrow the caches.
    pub fn slowness(bytes: f64) -> f64 {
        if bytes > 16e6 { 2.0 } else { 1.0 }
    }
}

/// IDA*, and its pruning tables.
pub mod search {
    pub const LOOK_UP: f64 = 50.0;
    /// Planning a table, and getting the small ones.
    pub const PLANNING: f64 = 2e7;
    pub const FIRST_TABLES: f64 = 2e6;
    /// For each byte of a table: making it, checking it when it is stored, and moving it to huge
    /// pages.
    pub const MAKE: f64 = 20.0;
    pub const CHECK: f64 = 0.3;
    pub const UNMAP: f64 = 2.0;
    /// Pulling a listed cell across a step.
    pub const LISTED_CELL: f64 = 4.0;

    /// How many times longer a look-up takes in a table of so many bytes, which may outgrow the caches.
    pub fn slowness(bytes: f64) -> f64 {
        (bytes / 32e6).clamp(1.0, 8.0).powf(0.4)
    }

    /// Pulling a line across a step in bulk, beside lines from so many `rows`. Each of their symmetries
    /// has a map of its own.
    pub fn bulk_line(cells: f64, bits: usize, rows: f64, symmetries: f64) -> f64 {
        let maps = symmetries.min(rows + 1.0);
        16.0 + (cells + 128.0) * (0.02 + 0.009 * bits as f64) + cells * 0.007 * maps
    }

    /// Listing the rows, with the steps from each class and the visits to it at thin levels.
    pub fn rows(rows: f64, classes: f64, steps: f64) -> f64 {
        100.0 * rows + 40.0 * steps * classes
    }

    /// Listing the values of the columns, with their images.
    pub fn columns(values: f64, images: f64) -> f64 {
        values * (100.0 + 12.0 * images)
    }
}

/// The pruning tables of puzzles with guards.
pub mod shapes {
    /// Filling a cell along one edge, and an entry of a move table.
    pub const FILL: f64 = 20.0;
    pub const ENTRY: f64 = 60.0;
}

/// The guides of beams.
pub mod beam {
    /// A step from a cell that is expanded in filling a table of coordinates, and a byte of its ball.
    pub const FILL: f64 = 4.0;
    pub const BALL: f64 = 60.0;
    /// A pair in a model's sample, and a byte of its ball besides the scores.
    pub const PAIR: f64 = 5.0;
    pub const MODEL_BALL: f64 = 20.0;
}
