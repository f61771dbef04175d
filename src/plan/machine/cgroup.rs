//! The memory that Linux's control groups leave to this process.
//!
//! A limit holds for a group together with all below it, so each group from this process's up to the
//! top may be the tightest. What a group uses includes its other processes and their files on tmpfs.
//! Cached files and the kernel's caches count as used too, but give way.

use std::fs;
use std::path::{Path, PathBuf};

use itertools::Itertools;

/// What a version of the interface calls things.
struct Names {
    limits: &'static [&'static str],
    usage: &'static str,
    /// Lines of `memory.stat`.
    reclaimable: &'static [&'static str],
}

const VERSION_1: Names = Names {
    limits: &["memory.limit_in_bytes"],
    usage: "memory.usage_in_bytes",
    reclaimable: &["total_active_file", "total_inactive_file"],
};

/// A process past `memory.high` is not killed, but is slowed almost to a stop.
const VERSION_2: Names = Names {
    limits: &["memory.max", "memory.high"],
    usage: "memory.current",
    reclaimable: &["active_file", "inactive_file", "slab_reclaimable"],
};

/// `None` if no group has a limit. `root` is the root of the file system.
pub(super) fn free_memory(root: &Path) -> Option<u64> {
    let read = |name| fs::read(root.join("proc/self").join(name)).ok();
    let (groups, mounts) = (read("cgroup")?, read("mountinfo")?);
    let [groups, mounts] = [&groups, &mounts].map(|bytes| String::from_utf8_lossy(bytes));
    let pairs = groups.lines().cartesian_product(mounts.lines());
    let found = pairs.filter_map(|(group, mount)| locate(group, mount));
    let free = found.filter_map(|(names, top, group)| {
        group.ancestors().filter_map(|it| names.free(&root.join(&top).join(it))).min()
    });
    free.min()
}

/// From a line of `cgroup` and one of `mountinfo`: where the memory's hierarchy is mounted, and the
/// group's path below that. `None` unless both lines are about it.
fn locate(group: &str, mount: &str) -> Option<(&'static Names, PathBuf, PathBuf)> {
    let (_, controllers, path) = group.splitn(3, ':').collect_tuple()?;
    let (place, kind) = mount.split_once(" - ")?;
    let (shown, top) = place.split(' ').skip(3).next_tuple()?;
    let has_memory = |list: &str| list.split(',').any(|item| item == "memory");
    let names = match kind.split(' ').next_tuple()? {
        ("cgroup2", _, _) if controllers.is_empty() => &VERSION_2,
        ("cgroup", _, options) if has_memory(options) && has_memory(controllers) => &VERSION_1,
        _ => return None,
    };
    let plain = |path: &str| PathBuf::from(path.replace(r"\040", " ").replace(r"\134", r"\"));
    let below = Path::new(path).strip_prefix(plain(shown)).ok()?;
    Some((names, plain(top.trim_start_matches('/')), below.into()))
}

impl Names {
    /// `None` if the group has no limit of its own.
    fn free(&self, group: &Path) -> Option<u64> {
        let read = |name: &str| fs::read_to_string(group.join(name)).unwrap_or_default();
        let number = |name: &str| read(name).trim().parse::<u64>().ok();
        let limit = self.limits.iter().filter_map(|name| number(name)).min()?;
        let statistics = read("memory.stat");
        let lines = statistics.lines().filter_map(|line| line.split_once(' '));
        let reclaimable = lines.filter(|(name, _)| self.reclaimable.contains(name));
        let reclaimable: u64 = reclaimable.filter_map(|(_, bytes)| bytes.parse::<u64>().ok()).sum();
        Some(limit.saturating_sub(number(self.usage).unwrap_or(0).saturating_sub(reclaimable)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const UNIFIED: [(&str, &str); 2] = [
        ("proc/self/cgroup", "0::/job/step\n"),
        ("proc/self/mountinfo", "30 24 0:26 / /cg rw,nosuid shared:4 - cgroup2 cgroup2 rw\n"),
    ];

    fn free(process: [(&str, &str); 2], groups: &[(&str, &str)]) -> Option<u64> {
        let root = tempfile::TempDir::new().unwrap();
        for (name, text) in process.iter().chain(groups) {
            fs::create_dir_all(root.path().join(name).parent().unwrap()).unwrap();
            fs::write(root.path().join(name), text).unwrap();
        }
        free_memory(root.path())
    }

    #[test]
    fn the_tightest_limit_of_any_group_above_holds() {
        let unlimited = ("cg/job/step/memory.max", "max\n");
        assert_eq!(free(UNIFIED, &[unlimited]), None);
        assert_eq!(free(UNIFIED, &[unlimited, ("cg/job/step/memory.high", "2000\n")]), Some(2000));
        // The step may have no files at all, if the job does not hand the controller down.
        assert_eq!(free(UNIFIED, &[("cg/job/memory.max", "2000\n")]), Some(2000));
        let with_siblings = [
            ("cg/job/step/memory.max", "1000\n"),
            ("cg/job/step/memory.current", "10\n"),
            ("cg/job/memory.max", "2000\n"),
            ("cg/job/memory.current", "1900\n"),
            ("cg/other/memory.max", "1\n"),
        ];
        assert_eq!(free(UNIFIED, &with_siblings), Some(100));
    }

    #[test]
    fn cached_files_give_way_and_tmpfs_does_not() {
        let statistics = "anon 100\nfile 1800\nshmem 1500\ninactive_file 200\nactive_file 100\n";
        let group = [
            ("cg/job/memory.max", "2000\n"),
            ("cg/job/memory.current", "1900\n"),
            ("cg/job/memory.stat", statistics),
        ];
        assert_eq!(free(UNIFIED, &group), Some(400));
    }

    #[test]
    fn a_container_of_version_1_sees_its_own_group_at_the_top() {
        let mounts = "40 30 0:30 /box/a /cg/cpu ro - cgroup cgroup rw,cpu\n\
                      41 30 0:31 /box/a /cg/my\\040memory ro - cgroup cgroup rw,memory\n";
        let process = [
            ("proc/self/cgroup", "5:cpu:/box/a\n4:memory:/box/a\n"),
            ("proc/self/mountinfo", mounts),
        ];
        let group = [
            ("cg/my memory/memory.limit_in_bytes", "2000\n"),
            ("cg/my memory/memory.usage_in_bytes", "1500\n"),
            ("cg/my memory/memory.stat", "inactive_file 7\ntotal_inactive_file 300\n"),
        ];
        assert_eq!(free(process, &group), Some(800));
    }
}
