//! The screen of a headed browser: the user's own where there is one, and otherwise a virtual one.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::Stdio;
use std::{env, fs, io};

use tokio::io::{AsyncBufReadExt, BufReader};
use tokio::process::{Child, Command};

pub const SCREEN: (u32, u32) = (1280, 860);
const SERVER: &str = "Xtigervnc";
const DESKTOP_VARIABLES: [&str; 4] =
    ["DISPLAY", "WAYLAND_DISPLAY", "XAUTHORITY", "XDG_RUNTIME_DIR"];

pub struct Display {
    /// What Chromium needs to find it.
    pub variables: Vec<(&'static str, OsString)>,
    /// The virtual display's only way in: a socket in the private work folder.
    pub vnc: Option<PathBuf>,
    _server: Option<Child>,
}

impl Display {
    pub async fn open(work_dir: &Path) -> io::Result<Self> {
        let set = |name| Some((name, env::var_os(name).filter(|value| !value.is_empty())?));
        let mut variables: Vec<_> = DESKTOP_VARIABLES.into_iter().filter_map(set).collect();
        if !cfg!(target_os = "macos")
            && !variables.iter().any(|(name, _)| name.ends_with("DISPLAY"))
        {
            return Self::start_virtual(work_dir).await;
        }
        // Chromium gets another HOME, and would look for the default there.
        if let (None, Some(home)) = (set("XAUTHORITY"), env::home_dir()) {
            variables.push(("XAUTHORITY", home.join(".Xauthority").into()));
        }
        Ok(Self { variables, vnc: None, _server: None })
    }

    async fn start_virtual(work_dir: &Path) -> io::Result<Self> {
        let authority = work_dir.join("Xauthority");
        fs::write(&authority, authority_entry())?;
        let mut server = Command::new(SERVER)
            .args(["-displayfd", "1", "-nolisten", "tcp", "-auth", "Xauthority", "-depth", "24"])
            .args(["-geometry", &format!("{}x{}", SCREEN.0, SCREEN.1), "-AcceptSetDesktopSize=0"])
            .args([
                "-rfbport",
                "-1",
                "-rfbunixpath",
                "vnc",
                "-SecurityTypes",
                "None",
                "-AlwaysShared",
            ])
            // It ends with its last client, so it cannot outlive a supervisor that is killed.
            .args(["-terminate", "30"])
            .current_dir(work_dir)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::null())
            .kill_on_drop(true)
            .spawn()
            .map_err(|error| {
                io::Error::other(format!(
                    "there is no display, and {SERVER} cannot run ({error}). On Debian, install \
                     tigervnc-standalone-server"
                ))
            })?;
        let output = server.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?;
        let number = BufReader::new(output).lines().next_line().await?;
        let (Some(number), Some(id)) = (number, server.id()) else {
            return Err(io::Error::other(format!(
                "{SERVER} ended at once. It needs to write to /tmp"
            )));
        };
        let variables =
            vec![("DISPLAY", format!(":{number}").into()), ("XAUTHORITY", authority.into())];
        // By way of the server's folder, because a socket's path must be short.
        Ok(Self {
            variables,
            vnc: Some(format!("/proc/{id}/cwd/vnc").into()),
            _server: Some(server),
        })
    }
}

/// A random cookie for any display. Without one, every user of the machine could read the screen.
fn authority_entry() -> Vec<u8> {
    let cookie = uuid::Uuid::new_v4();
    let fields: [&[u8]; 4] = [b"", b"", b"MIT-MAGIC-COOKIE-1", cookie.as_bytes()];
    let counted = fields.into_iter().flat_map(|field| [&[0, field.len() as u8], field].concat());
    [0xff, 0xff].into_iter().chain(counted).collect()
}
