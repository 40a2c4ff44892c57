//! The sites that a gateway knows: those that are built in, and a folder's files over them.

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use cloche_policy::web_url;
use cloche_protocol::Failure;

use super::description::Site;

const MAX_FILE_BYTES: u64 = 64 * 1024;
/// For pages on no site's hosts. Its walls count on every site.
const GENERIC: &str = "generic";
const BUILT_IN: [(&str, &str); 5] = [
    (GENERIC, include_str!("files/generic.yaml")),
    ("instagram", include_str!("files/instagram.yaml")),
    ("linkedin", include_str!("files/linkedin.yaml")),
    ("outlook", include_str!("files/outlook.yaml")),
    ("x", include_str!("files/x.yaml")),
];
const OTHER_NAMES: [(&str, &str); 3] =
    [("twitter", "x"), ("microsoft", "outlook"), ("live", "outlook")];

#[derive(Default)]
pub struct Sites(BTreeMap<String, Site>);

impl Sites {
    /// Each `NAME.yaml` of the folder fixes the site of that name, or adds one.
    pub fn load(folder: Option<&Path>) -> Result<Self, Failure> {
        let mut sites = Self::default();
        for (name, text) in BUILT_IN {
            sites
                .add(name, text)
                .map_err(|problem| Failure::invalid(format!("{name}: {problem}.")))?;
        }
        let Some(folder) = folder else { return Ok(sites) };
        let bad =
            |path: &Path, problem| Failure::invalid(format!("{}: {problem}.", path.display()));
        let paths =
            std::fs::read_dir(folder).and_then(|all| all.map(|it| Ok(it?.path())).collect());
        let mut paths: Vec<_> = paths.map_err(|cause| bad(folder, cause.to_string()))?;
        paths.sort();
        let mut seen = Vec::new();
        for path in paths {
            let file = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
            let name = file.strip_suffix(".yaml").or(file.strip_suffix(".yml"));
            let Some(name) = name.filter(|name| !name.starts_with('.')).map(own_name) else {
                continue;
            };
            if seen.contains(&name) {
                return Err(bad(&path, format!("another file is for the site {name} too")));
            }
            read(&path).and_then(|text| sites.add(&name, &text)).map_err(|it| bad(&path, it))?;
            seen.push(name);
        }
        Ok(sites)
    }

    fn add(&mut self, name: &str, text: &str) -> Result<(), String> {
        let is_plain = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
        if !(1..=40).contains(&name.len()) || !name.chars().all(is_plain) {
            return Err(
                "a site's name has 1 to 40 letters, digits, dots, hyphens and underscores".into()
            );
        }
        let own: Site = serde_yaml::from_str(text).map_err(|it| it.to_string())?;
        let site =
            Site { name: name.to_owned(), ..own }.over(self.0.remove(name).unwrap_or_default());
        site.check(name == GENERIC)?;
        self.0.insert(name.to_owned(), site);
        Ok(())
    }

    pub(super) fn named(&self, name: &str) -> Result<Site, Failure> {
        let site = self.0.get(&own_name(&name.trim().to_lowercase()));
        site.map(|site| self.with_common_walls(site)).ok_or_else(|| {
            let known = Vec::from_iter(self.0.keys().map(String::as_str)).join(", ");
            Failure::invalid(format!("there is no platform {name:.40}. Use one of {known}."))
        })
    }

    pub(super) fn of_page(&self, address: &str) -> Result<Site, Failure> {
        let origin = |address: &str| web_url(address).ok().map(|url| url.origin());
        let here = self.0.values().filter(|site| site.has_host_of(address));
        let best = here.max_by_key(|site| site.url.as_deref().and_then(origin) == origin(address));
        self.named(best.map_or(GENERIC, |site| &site.name))
    }

    /// The hosts that a recipe acts on, when it begins at this address.
    pub(crate) fn hosts_at(&self, address: &str) -> Vec<cloche_policy::HostPattern> {
        let here = self.0.values().filter(|site| site.has_host_of(address));
        let own = web_url(address).ok().and_then(|url| url.host_str()?.parse().ok());
        here.flat_map(|site| site.hosts.clone().unwrap_or_default()).chain(own).collect()
    }

    fn with_common_walls(&self, site: &Site) -> Site {
        let common = self.0.get(GENERIC).filter(|_| site.name != GENERIC);
        let walls = [site].into_iter().chain(common).flat_map(|it| it.walls.iter().flatten());
        Site { walls: Some(walls.cloned().collect()), ..site.clone() }
    }
}

fn own_name(name: &str) -> String {
    OTHER_NAMES.iter().find(|(other, _)| *other == name).map_or(name, |it| it.1).to_owned()
}

fn read(path: &Path) -> Result<String, String> {
    let mut bytes = Vec::new();
    let read = std::fs::File::open(path)
        .and_then(|it| it.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes));
    if read.map_err(|cause| cause.to_string())? as u64 > MAX_FILE_BYTES {
        return Err(format!("it is over {MAX_FILE_BYTES} bytes"));
    }
    match encoding_rs::UTF_8.decode(&bytes) {
        (text, _, false) => Ok(text.into_owned()),
        _ => Err("it is not UTF-8. Save it as that".to_owned()),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const OWN: &str = "url: https://a.test\nhosts: [a.test]\n";

    #[test]
    fn a_file_fixes_only_what_it_names_however_it_was_saved() {
        let mut sites = Sites::load(None).unwrap();
        sites.add("x", "follow:\r\n  - click: {role: button, name: Folgen}\r\n").unwrap();
        let site = sites.of_page("https://x.com/ada").unwrap();
        assert_eq!(site.follow.unwrap()[0].target().unwrap().name, ["Folgen"]);
        assert!(site.login.is_some() && sites.named(" Twitter").is_ok());
        assert_eq!(sites.of_page("https://x.com.evil.test/").unwrap().name, GENERIC);
    }

    #[test]
    fn a_bad_file_is_refused_with_its_place_and_its_fault() {
        for (rest, said) in [
            ("folow: []", "unknown field `folow`"),
            ("follow: []", "follow: it has 0 steps"),
            ("follow: [{clik: {role: button}}]", "follow[0]: unknown field `clik`"),
            ("follow: [{click: {role: buton}}]", "follow, step 1: \"buton\" is no role"),
            ("follow: [{click: {}}]", "needs a role"),
            ("follow: [{open: /a, click: {role: link}}]", "give one of"),
            ("follow: [{open: 'https://b.test/'}]", "on one of hosts"),
            ("post: [{type: {role: textbox}, text: '{txt}'}]", "{txt} has no value"),
            ("post: [{click: {role: button}}]", "no step uses {text}"),
            ("like: [{click: {role: button}}]", "needs posts"),
            ("login: {steps: [{open: '/?p={password}'}], signedIn: {role: main}}", "only be typed"),
        ] {
            let problem = Sites::default().add("a", &format!("{OWN}{rest}")).unwrap_err();
            assert!(problem.contains(said), "{rest}: {problem}");
        }
    }
}
