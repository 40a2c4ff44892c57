//! Captures that are written piece by piece, and have a share of the disk to themselves.

use std::fs;
use std::io::Write;

use cloche_protocol::{Failure, FileInfo};

use super::{Files, Kind, disk_failure, over_limit};
use crate::text::size;

const KEPT: usize = 20;

/// One sort of large capture.
pub struct Format {
    /// As a sentence calls it.
    pub what: &'static str,
    pub stem: &'static str,
    pub extension: &'static str,
    pub most_bytes: u64,
}

impl Files {
    pub fn begin_large(&mut self, format: &Format) -> Result<String, Failure> {
        if self.large.len() >= KEPT {
            self.drop_oldest_large();
        }
        let name = self.create_numbered(format.stem, format.extension)?;
        self.files.insert(name.clone(), (0, Kind::Growing));
        self.large.push(name.clone());
        Ok(name)
    }

    /// Older captures make room. After a failure, the caller removes the file.
    pub fn extend_large(
        &mut self,
        name: &str,
        format: &Format,
        bytes: &[u8],
    ) -> Result<(), Failure> {
        let (what, more) = (format.what, bytes.len() as u64);
        let total = self.size_of(name) + more;
        if total > format.most_bytes {
            let most = size(format.most_bytes);
            return Err(over_limit(&format!(
                "the {what} passed its limit of {most}, and was dropped"
            )));
        }
        while self.large.iter().map(|it| self.size_of(it)).sum::<u64>() + more > self.large_room {
            if total > self.large_room || !self.drop_oldest_large() {
                return Err(over_limit(&format!(
                    "the {what} passed the limit of {} for captures, which is half of this \
                     browser's disk, and was dropped. Raise \
                     pod.resources.limits.ephemeral-storage in the policy",
                    size(self.large_room)
                )));
            }
        }
        let file = fs::OpenOptions::new().append(true).open(self.path(name, &[Kind::Growing])?);
        file.and_then(|mut file| file.write_all(bytes)).map_err(disk_failure)?;
        self.files.insert(name.to_owned(), (total, Kind::Growing));
        Ok(())
    }

    pub fn finish_large(&mut self, name: &str) -> FileInfo {
        self.files.entry(name.to_owned()).and_modify(|(_, kind)| *kind = Kind::Large);
        FileInfo { name: name.to_owned(), size: self.size_of(name) }
    }

    fn size_of(&self, name: &str) -> u64 {
        self.files.get(name).map_or(0, |(size, _)| *size)
    }

    fn drop_oldest_large(&mut self) -> bool {
        let is_whole = |name: &&String| self.path(name, &[Kind::Large]).is_ok();
        let oldest = self.large.iter().find(is_whole).cloned();
        oldest.inspect(|name| self.remove(name)).is_some()
    }
}

#[cfg(test)]
mod tests {
    use cloche_protocol::Code;

    use super::*;

    const SMALL: Format = Format { what: "sample", stem: "s", extension: "x", most_bytes: 60 };

    #[test]
    fn a_capture_names_the_limit_that_it_passes_and_older_ones_make_room() {
        let folder = tempfile::tempdir().unwrap();
        let mut files = Files::new(folder.path().join("files"), 200).unwrap();
        let [first, second, third] = [(); 3].map(|()| files.begin_large(&SMALL).unwrap());
        files.extend_large(&first, &SMALL, &[1; 60]).unwrap();
        let refusal = files.extend_large(&first, &SMALL, &[1]).unwrap_err();
        assert!(refusal.message.contains("its limit of 60 B"), "{refusal}");
        let refusal = files.extend_large(&second, &SMALL, &[2; 50]).unwrap_err();
        assert!(refusal.message.contains("limit of 100 B for captures"), "{refusal}");

        assert_eq!(files.read(&first, 0, false).unwrap_err().code, Code::NotFound);
        files.finish_large(&first);
        assert_eq!(files.read(&first, 0, false).unwrap().1, [1; 60]);
        files.extend_large(&third, &SMALL, &[3; 50]).unwrap();
        assert!(!folder.path().join("files").join(&first).exists());
        assert!(files.append(&third, 50, b"forged", true).is_err());
    }
}
