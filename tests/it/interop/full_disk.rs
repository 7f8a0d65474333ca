//! A real file system that runs out of room, in a mount namespace of its own.

use crate::faults::{Scene, Work};
use crate::sandbox::{BINARY, Run};

/// Runs `"$@"` on a copy with `$FREE` pages to spare, and brings the copy back.
const SCRIPT: &str = r#"
    set -e
    disk=$HOME/disk here=$PWD
    mkdir -p "$disk"
    mount -t tmpfs -o size=1m tmpfs "$disk"
    cp -Rp ../. "$disk"
    cd "$disk/repo"
    cat /dev/zero >../filler 2>/dev/null || truncate -s "-$((FREE * $(getconf PAGESIZE)))" ../filler
    "$@" && code=0 || code=$?
    git-meta verify >/dev/null 2>&1 || exit 99
    rm -rf ../filler "$here/.git" "$here/../origin"
    cp -Rp ../. "$here/.."
    exit $code
"#;

#[test]
#[ignore = "interop: needs unshare, and user namespaces"]
fn the_disk_fills_at_every_page_of_a_write() {
    for work in [
        Work::Append,
        Work::LooseBatch,
        Work::PackedBatch,
        Work::Import,
        Work::Push,
    ] {
        let scene = Scene::new(work);
        let needed = (0..100).find(|free| {
            let repo = scene.trial();
            let mut command = repo.command("unshare");
            command.args([
                "--map-root-user",
                "--mount",
                "sh",
                "-c",
                SCRIPT,
                "sh",
                BINARY,
            ]);
            let run = Run::of(command.args(scene.args).env("FREE", free.to_string()));
            scene.check(&repo, &run);
            if run.code != Some(0) && work != Work::Push {
                run.says("No space left").says("check the free space");
                return false;
            }
            run.code == Some(0)
        });
        println!("{work:?}: {needed:?} full disks");
        assert!(needed > Some(0));
    }
}
