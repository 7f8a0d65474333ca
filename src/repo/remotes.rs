//! The remotes of git's configuration, and where each of them is.

use std::fs;
use std::path::Path;

use super::Repo;
use super::git::run;
use crate::Result;
use crate::entry::{CommitId, Digest};

/// Marks the name of a remote's push URL. No real remote is expected to have it.
const PUSH: &str = "@push";

/// One other repository: a remote's URL, or a push URL that leads elsewhere.
#[derive(Clone, Debug)]
pub(crate) struct Peer {
    /// The remote's name, or `NAME@push`, `NAME@push2` and so on.
    pub name: String,
    /// The same for every spelling of its URL. It holds no password.
    pub place: String,
    url: String,
    /// Whether `git push` of this remote also, or only, goes to another place.
    pub pushes_elsewhere: bool,
}

impl Peer {
    /// Whether it is a push URL, which git itself never fetches.
    pub(crate) fn is_push_url(&self) -> bool {
        remote_of(&self.name) != self.name
    }
}

/// The remote that a peer belongs to.
pub(crate) fn remote_of(peer: &str) -> &str {
    peer.rsplit_once(PUSH).map_or(peer, |(remote, _)| remote)
}

impl Repo {
    /// The names of the configured remotes, sorted.
    pub(crate) fn remotes(&self) -> Vec<String> {
        let names = self.gix.remote_names();
        names.iter().map(ToString::to_string).collect()
    }

    /// Each remote, followed by its push URLs that lead elsewhere.
    pub(crate) fn peers(&self) -> Vec<Peer> {
        let of_remote = |name: String| {
            let mut own = self.peer(
                &name,
                self.config_values(&format!("remote.{name}.url")).first(),
            );
            let others = self
                .push_targets(&name)
                .into_iter()
                .filter(Peer::is_push_url);
            let others: Vec<_> = others.collect();
            own.pushes_elsewhere = !others.is_empty();
            [own].into_iter().chain(others)
        };
        self.remotes().into_iter().flat_map(of_remote).collect()
    }

    /// The peers that `git push REMOTE` sends to.
    pub(crate) fn push_targets(&self, remote: &str) -> Vec<Peer> {
        let [urls, push_urls] =
            ["url", "pushurl"].map(|key| self.config_values(&format!("remote.{remote}.{key}")));
        let own = self.peer(remote, urls.first());
        let (mut targets, mut others) = (Vec::<Peer>::new(), 0);
        let for_pushes = |url: &String| self.rewritten(url, "pushInsteadOf");
        let usual = Vec::from_iter(urls.iter().map(for_pushes));
        for url in if push_urls.is_empty() {
            &usual
        } else {
            &push_urls
        } {
            let mut target = self.peer(remote, Some(url));
            if targets.iter().any(|known| known.place == target.place) {
                continue;
            }
            if target.place != own.place {
                others += 1;
                target.name += PUSH;
                target.name.extend((others > 1).then(|| others.to_string()));
            }
            targets.push(target);
        }
        if targets.is_empty() {
            vec![own]
        } else {
            targets
        }
    }

    fn peer(&self, name: &str, url: Option<&String>) -> Peer {
        let url = url.cloned().unwrap_or_default();
        Peer {
            name: name.to_owned(),
            place: self.place_of(&url),
            url,
            pushes_elsewhere: false,
        }
    }

    /// What to give git, to fetch from this peer or to push to it and to no other.
    pub(super) fn address(&self, peer: &str, to_push: bool) -> String {
        let targets = self.push_targets(remote_of(peer));
        let is_ambiguous = remote_of(peer) != peer || to_push && targets.len() > 1;
        let target = targets
            .into_iter()
            .find(|it| it.name == peer && is_ambiguous);
        target.map_or_else(|| peer.to_owned(), |target| target.url)
    }

    /// `url`, after the longest `url.BASE.KEY` that it starts with.
    fn rewritten(&self, url: &str, key: &str) -> String {
        let config = self.gix.config_snapshot();
        let mut choices = Vec::new();
        for section in config
            .plumbing()
            .sections_by_name("url")
            .into_iter()
            .flatten()
        {
            let base = section.header().subsection_name().unwrap_or_default();
            let rests = section.values(key).into_iter();
            let rests = rests.filter_map(|start| url.strip_prefix(&start.to_string()));
            choices.extend(rests.map(|rest| (rest.len(), format!("{base}{rest}"))));
        }
        let best = choices.into_iter().min_by_key(|it| it.0);
        best.map_or_else(|| url.to_owned(), |it| it.1)
    }

    /// SSH and HTTPS URLs of one repository are one place.
    fn place_of(&self, url: &str) -> String {
        let url = self.rewritten(url, "insteadOf");
        let url = url.as_str();
        let (host, path) = match gix::url::parse(url) {
            Ok(url) if url.scheme != gix::url::Scheme::File => (
                url.host().unwrap_or_default().to_lowercase(),
                url.path.to_string(),
            ),
            parsed => {
                let path = parsed.map_or_else(|_| url.to_owned(), |url| url.path.to_string());
                let path = self.work_tree().unwrap_or(self.common_dir()).join(path);
                let real = crate::platform::path::real(&path).unwrap_or(path);
                (String::new(), real.to_string_lossy().into_owned())
            }
        };
        let path = path
            .trim_matches('/')
            .trim_end_matches(".git")
            .trim_end_matches('/');
        Digest::of(&[&host, ":", path]).short()
    }

    /// The place that `git clone` made this repository from.
    pub(crate) fn cloned_from(&self) -> Option<String> {
        let log = fs::File::open(self.common_dir().join("logs/HEAD")).ok()?;
        let first = std::io::BufRead::lines(std::io::BufReader::new(log))
            .next()?
            .ok()?;
        Some(self.place_of(first.split_once("\tclone: from ")?.1))
    }

    /// Whether a plain fetch of `remote` overwrites our ref `name` with its own.
    pub(crate) fn mirrors(&self, remote: &str, name: &str) -> bool {
        let refspecs = self.config_values(&format!("remote.{remote}.fetch"));
        let matches = |pattern: &str| match pattern.strip_suffix('*') {
            Some(prefix) => name.starts_with(prefix),
            None => name == pattern,
        };
        let sides = refspecs
            .iter()
            .filter_map(|it| it.strip_prefix('+')?.split_once(':'));
        let mut excluded = refspecs.iter().filter_map(|it| it.strip_prefix('^'));
        sides
            .into_iter()
            .any(|(from, to)| from == to && matches(to))
            && !excluded.any(matches)
    }

    /// Keeps a plain fetch of `remote` from overwriting or pruning the refs under `prefix`.
    pub(crate) fn shield(&self, remote: &str, prefix: &str) -> Result<()> {
        let (key, refspec) = (format!("remote.{remote}.fetch"), format!("^{prefix}*"));
        self.git(&[
            "config",
            "--fixed-value",
            "--replace-all",
            &key,
            &refspec,
            &refspec,
        ])
        .map(drop)
    }

    /// Whether the ref `name` was written after the configuration last was.
    pub(crate) fn is_newer_than_config(&self, name: &str) -> bool {
        let time = |file: &str| {
            fs::metadata(self.common_dir().join(Path::new(file)))
                .and_then(|it| it.modified())
                .ok()
        };
        time(name)
            .zip(time("config"))
            .is_some_and(|(written, configured)| written > configured)
    }

    /// Whether `remote` was added after the ref `name` was last written. Removing a remote
    /// takes the folder of its reflogs away, and no fetch does.
    pub(crate) fn was_added_after(&self, remote: &str, name: &str) -> bool {
        let about = |file: &str| fs::metadata(self.common_dir().join(file));
        let times = || {
            // A ref's file is made anew by each write, and by a copy of the clone.
            let written = about(name).or_else(|_| about("packed-refs"))?.created()?;
            let logged = about(&format!("logs/refs/remotes/{remote}"))?.created()?;
            Ok::<_, std::io::Error>(written < logged.min(about("config")?.modified()?))
        };
        times().unwrap_or(false)
    }

    /// What the reflog of `name` gives as the cause of each move, newest first.
    pub(crate) fn causes_of_moves(&self, name: &str) -> Result<Vec<String>> {
        let args = [
            "log",
            "--walk-reflogs",
            "--no-show-signature",
            "--format=%gs",
            name,
            "--",
        ];
        // A ref need not have a reflog, so a failure only means that nothing is known.
        let output = run(self.git_command().args(args))?;
        Ok(String::from_utf8_lossy(&output.stdout)
            .lines()
            .map(str::to_owned)
            .collect())
    }

    /// The values that forced updates from `remote` took from the ref `name`, newest first.
    pub(crate) fn forced_away(&self, remote: &str, name: &str) -> Result<Vec<CommitId>> {
        let log = self.common_dir().join("logs").join(name);
        if self.has_ref_files()
            && !fs::read(log).is_ok_and(|it| memchr::memmem::find(&it, b"forced-update").is_some())
        {
            return Ok(Vec::new());
        }
        let causes = (1..).zip(self.causes_of_moves(name)?);
        // A cause holds the fetch's arguments. Only a refspec lets another repository write here.
        let is_from_remote =
            |args: &str| !args.contains(':') || args.split(' ').any(|word| word == remote);
        let forced = causes.filter(|(_, cause)| {
            (cause.strip_suffix(": forced-update")).is_some_and(is_from_remote)
        });
        let old = forced.map(|(back, _)| self.resolve(&format!("{name}@{{{back}}}")));
        Ok(old.flatten().flatten().collect())
    }
}
