//! The session's own files. Callers know them by name, and no name is ever a path.

mod large;

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{self, Write};
use std::os::unix::fs::FileExt;
use std::path::{Path, PathBuf};

use cloche_protocol::{Advice, Code, FILE_CHUNK_BYTES, Failure, FileInfo, MAX_FILE_BYTES};
pub use large::Format;

use crate::text::quote;

const MAX_TOTAL_BYTES: u64 = 500 * 1024 * 1024;
const MAX_FILES: usize = 1000;
const MAX_NAMES: usize = 100_000;
/// Screenshots and printed pages make room for each other. Downloads and uploads are never dropped.
const KEPT_CAPTURES: usize = 50;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// Still arriving.
    Partial,
    Whole,
    /// A PDF that was opened without the Downloads grant. Its text can be read, and no more.
    ReadOnly,
    /// A large capture that is being written.
    Growing,
    /// A large capture. It can be fetched, but not read as text or given to a page.
    Large,
}

pub struct Files {
    folder: PathBuf,
    files: HashMap<String, (u64, Kind)>,
    /// In lower case: the names that a link may hold, though their files are not here.
    taken: HashSet<String>,
    /// Files of the session's earlier browsers, which only the gateway's store has.
    stored: HashSet<String>,
    captures: Vec<String>,
    captured: u64,
    /// The large captures, oldest first, and the bytes that they may have together.
    large: Vec<String>,
    pub large_room: u64,
}

impl Files {
    /// The other half of the disk is for the remaining files, and for Chromium.
    pub fn new(folder: PathBuf, disk_bytes: u64) -> io::Result<Self> {
        fs::create_dir(&folder)?;
        Ok(Self {
            folder,
            files: HashMap::new(),
            taken: HashSet::new(),
            stored: HashSet::new(),
            captures: Vec::new(),
            captured: 0,
            large: Vec::new(),
            large_room: disk_bytes / 2,
        })
    }

    /// Makes an empty file, named as near to `wanted` as is safe and free.
    pub fn create(&mut self, wanted: &str) -> Result<String, Failure> {
        if self.files.len() >= MAX_FILES || self.taken.len() >= MAX_NAMES {
            return Err(over_limit(&format!("a session holds at most {MAX_FILES} files")));
        }
        let safe = safe_name(wanted);
        let (stem, extension) = safe.split_at(safe.rfind('.').unwrap_or(safe.len()));
        let numbered = (2..MAX_NAMES).map(|number| format!("{stem}-{number}{extension}"));
        let names = std::iter::once(safe.clone()).chain(numbered);
        for name in names.filter(|name| !self.taken.contains(&name.to_lowercase())) {
            // The file system decides, since it may ignore letter case.
            match fs::File::create_new(self.folder.join(&name)) {
                Err(error) if error.kind() == io::ErrorKind::AlreadyExists => {}
                made => {
                    made.map_err(disk_failure)?;
                    self.files.insert(name.clone(), (0, Kind::Partial));
                    return Ok(name);
                }
            }
        }
        Err(over_limit("no name is free"))
    }

    pub fn reserve_names(&mut self, own: &[String], others: &[String]) {
        self.taken.extend(own.iter().chain(others).map(|name| name.to_lowercase()));
        let absent = own.iter().filter(|name| !self.files.contains_key(*name));
        self.stored.extend(absent.filter(|name| safe_name(name) == **name).cloned());
    }

    /// Those of these files that must be brought back before they can be read.
    pub fn stored_among(&self, names: &[&String]) -> Vec<String> {
        names.iter().filter(|name| self.stored.contains(**name)).map(|it| it.to_string()).collect()
    }

    pub fn restore(
        &mut self,
        name: &str,
        offset: u64,
        bytes: &[u8],
        last: bool,
        read_only: bool,
    ) -> Result<(), Failure> {
        if !self.stored.contains(name) {
            return Ok(());
        }
        if offset == 0 {
            fs::File::create(self.folder.join(name)).map_err(disk_failure)?;
            self.files.insert(name.to_owned(), (0, Kind::Partial));
        }
        self.append(name, offset, bytes, last)?;
        if last && read_only {
            self.files.entry(name.to_owned()).and_modify(|(_, kind)| *kind = Kind::ReadOnly);
        }
        self.stored.retain(|other| !last || other != name);
        Ok(())
    }

    /// Sets a file's size, if it is within the limits.
    pub fn reserve(&mut self, name: &str, size: u64) -> Result<(), Failure> {
        if size > MAX_FILE_BYTES {
            return Err(over_limit(&format!(
                "a file may have at most {} MiB",
                MAX_FILE_BYTES >> 20
            )));
        }
        let counts = |other: &String| other != name && !self.large.contains(other);
        let others: u64 =
            self.files.iter().filter(|(other, _)| counts(other)).map(|(_, (size, _))| size).sum();
        if others + size > MAX_TOTAL_BYTES {
            let most = MAX_TOTAL_BYTES >> 20;
            return Err(over_limit(&format!(
                "a session's files may have at most {most} MiB together. Open a new session"
            )));
        }
        self.files.entry(name.to_owned()).and_modify(|(own, _)| *own = size);
        Ok(())
    }

    /// A piece that passes a limit removes the file.
    pub fn append(
        &mut self,
        name: &str,
        offset: u64,
        bytes: &[u8],
        last: bool,
    ) -> Result<FileInfo, Failure> {
        if self.files.get(name) != Some(&(offset, Kind::Partial)) {
            return Err(Failure::invalid(format!(
                "{} is not waiting for a piece at {offset}. Send the file again.",
                quote(name, 200)
            )));
        }
        let size = offset + bytes.len() as u64;
        let written = self.reserve(name, size).and_then(|()| {
            let file = fs::OpenOptions::new().append(true).open(self.folder.join(name));
            file.and_then(|mut file| file.write_all(bytes)).map_err(disk_failure)
        });
        written.inspect_err(|_| self.remove(name))?;
        self.files.insert(name.to_owned(), (size, if last { Kind::Whole } else { Kind::Partial }));
        Ok(FileInfo { name: name.to_owned(), size })
    }

    /// Moves a finished download into the place that `create` made for it.
    pub fn adopt(&mut self, name: &str, from: &Path, kind: Kind) -> Result<u64, Failure> {
        let size = fs::metadata(from).map_err(disk_failure)?.len();
        self.reserve(name, size)?;
        fs::rename(from, self.folder.join(name)).map_err(disk_failure)?;
        self.files.insert(name.to_owned(), (size, kind));
        Ok(size)
    }

    pub fn capture(
        &mut self,
        stem: &str,
        extension: &str,
        bytes: &[u8],
    ) -> Result<FileInfo, Failure> {
        if self.captures.len() >= KEPT_CAPTURES {
            let oldest = self.captures.remove(0);
            self.remove(&oldest);
        }
        let name = self.create_numbered(stem, extension)?;
        self.captures.push(name.clone());
        self.append(&name, 0, bytes, true)
    }

    fn create_numbered(&mut self, stem: &str, extension: &str) -> Result<String, Failure> {
        loop {
            self.captured += 1;
            let name = format!("{stem}-{}.{extension}", self.captured);
            if !self.taken.contains(&name) {
                return self.create(&name);
            }
        }
    }

    pub fn remove(&mut self, name: &str) {
        self.large.retain(|other| other != name);
        if let Some((_, kind)) = self.files.remove(name) {
            let _ = fs::remove_file(self.folder.join(name));
            let has_link = matches!(kind, Kind::Whole | Kind::Large);
            self.taken.extend(has_link.then(|| name.to_lowercase()));
        }
    }

    /// The path of a file of one of the given kinds.
    pub fn path(&self, name: &str, kinds: &[Kind]) -> Result<PathBuf, Failure> {
        match self.files.get(name) {
            Some((_, kind)) if kinds.contains(kind) => Ok(self.folder.join(name)),
            _ => {
                let problem = format!(
                    "this session has no file {}. Use the name of a download or of a staged file. \
         A path on a server is never read.",
                    quote(name, 200)
                );
                Err(Failure::new(Code::NotFound, problem).advising(Advice::StageFile))
            }
        }
    }

    pub fn read(
        &self,
        name: &str,
        offset: u64,
        read_only: bool,
    ) -> Result<(FileInfo, Vec<u8>), Failure> {
        let kinds: &[Kind] =
            if read_only { &[Kind::ReadOnly] } else { &[Kind::Whole, Kind::Large] };
        let file = fs::File::open(self.path(name, kinds)?).map_err(disk_failure)?;
        let size = self.files[name].0;
        let mut piece = vec![0; size.saturating_sub(offset).min(FILE_CHUNK_BYTES as u64) as usize];
        file.read_exact_at(&mut piece, offset.min(size)).map_err(disk_failure)?;
        Ok((FileInfo { name: name.to_owned(), size }, piece))
    }
}

fn safe_name(wanted: &str) -> String {
    let last_part = wanted.rsplit(['/', '\\']).next().unwrap_or_default();
    let safe: String = last_part
        .chars()
        .map(|c| if c.is_alphanumeric() || " .-_()+,".contains(c) { c } else { '_' })
        .collect();
    // The end is kept, because it holds the extension.
    match safe[safe.ceil_char_boundary(safe.len().saturating_sub(120))..].trim_matches(['.', ' ']) {
        "" => "file".to_owned(),
        name => name.to_owned(),
    }
}

fn over_limit(limit: &str) -> Failure {
    Failure::new(Code::LimitExceeded, format!("{limit}."))
}

fn disk_failure(error: io::Error) -> Failure {
    Failure::new(Code::Unavailable, format!("the session's folder cannot be used: {error}."))
}

/// Of the files that a page is given.
pub fn smallest_size(paths: &[String]) -> u64 {
    paths
        .iter()
        .map(|path| std::fs::metadata(path).map_or(0, |it| it.len()))
        .min()
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_file_past_the_limit_is_refused_and_a_second_of_one_name_is_kept_apart() {
        let folder = tempfile::tempdir().unwrap();
        let mut files = Files::new(folder.path().join("files"), 0).unwrap();
        let names = [(); 2].map(|()| files.create("../report.csv").unwrap());
        assert_eq!(names, ["report.csv", "report-2.csv"]);
        assert_eq!(
            files.reserve(&names[0], MAX_FILE_BYTES + 1).unwrap_err().code,
            Code::LimitExceeded
        );
        assert_eq!(files.read(&names[0], 0, false).unwrap_err().code, Code::NotFound);
        files.append(&names[0], 0, b"abc", true).unwrap();
        assert_eq!(files.read(&names[0], 1, false).unwrap().1, b"bc");
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn no_name_leaves_the_folder(wanted in "(\\PC|[./\\\\\0\n]){0,200}") {
            let name = safe_name(&wanted);
            prop_assert_eq!(Path::new(&name).file_name().and_then(|part| part.to_str()), Some(name.as_str()));
            prop_assert!(name.len() <= 120 && !name.contains(['\0', '\n', '"']));
        }
    }
}
