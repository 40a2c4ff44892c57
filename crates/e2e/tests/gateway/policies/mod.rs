//! Policy files on a laptop: what they hold, their limits, `policy check` and `policy suggest`.

mod chart;
mod check;
mod files;
mod suggest;
mod suspension;

use cloche_testkit::cloche;
use tempfile::TempDir;

const HEAD: &str = "apiVersion: cloche.dev/v1alpha1\nkind: BrowserPolicy\n";

struct Folder(TempDir);

struct Ran {
    code: i32,
    stdout: String,
    stderr: String,
}

impl Folder {
    fn with(files: &[(&str, &str)]) -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        for (name, text) in files {
            let path = folder.0.path().join(name);
            std::fs::create_dir_all(path.parent().unwrap()).unwrap();
            std::fs::write(path, text).unwrap();
        }
        folder
    }

    fn path(&self, name: &str) -> String {
        self.0.path().join(name).display().to_string()
    }

    /// Runs `cloche` in the folder, to its end.
    fn run(&self, words: &str) -> Ran {
        let output = cloche().args(words.split(' ')).current_dir(&self.0).output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        let code = output.status.code().unwrap();
        Ran { code, stdout: text(output.stdout), stderr: text(output.stderr) }
    }
}

fn policy(metadata: &str, spec: &str) -> String {
    format!("{HEAD}metadata: {metadata}\nspec: {spec}\n---\n")
}
