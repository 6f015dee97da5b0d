use std::collections::BTreeMap;
use std::fs;
use std::io::{Cursor, Write};
use std::path::Path;

use tempfile::TempDir;
use zip::write::{SimpleFileOptions, ZipWriter};

use super::{SIGNER, flips, noon};
use crate::base::digest::sha256_hex;
use crate::base::error::{Error, ErrorKind};
use crate::evidence::bag::{self, CERTIFICATE, INFO, MANIFEST, SIGNATURE, TAG_MANIFEST};
use crate::evidence::manifest::name_within;
use crate::evidence::package::container::{IRREGULAR, MISSING, ODD_NAME, OUTSIDE, REPEATED, UNLISTED};
use crate::evidence::package::{LARGEST_PACKAGE, Package};
use crate::evidence::signing::signer::Signer;

type Files = BTreeMap<String, Vec<u8>>;

fn write(folder: &Path, name: &str, bytes: impl AsRef<[u8]>) {
    fs::create_dir_all(folder.join(name).parent().unwrap()).unwrap();
    fs::write(folder.join(name), bytes).unwrap();
}

fn unsealed() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    write(folder.path(), "data/results.json", "{}\n");
    write(folder.path(), "data/inputs/é 1.txt", "plan");
    folder
}

fn seal(folder: &Path) {
    bag::seal(folder, &SIGNER, noon(), &[("Title", "One\r\nPayload-Oxum: 1.1\u{2028}".into())]).unwrap();
}

fn sealed() -> TempDir {
    let folder = unsealed();
    seal(folder.path());
    folder
}

fn files_in(folder: &Path) -> Files {
    let files = walkdir::WalkDir::new(folder).into_iter().flatten().filter(|entry| entry.file_type().is_file());
    files.map(|file| (name_within(folder, file.path()), fs::read(file.path()).unwrap())).collect()
}

fn faults(path: &Path) -> String {
    let package = Package::open(path).unwrap();
    let faults: Vec<_> = package.check_files().into_iter().chain(package.check_signature().err()).collect();
    assert!(faults.iter().all(|fault| fault.kind() == ErrorKind::Unverified));
    faults.iter().map(Error::one_line).collect::<Vec<_>>().join("\n")
}

#[track_caller]
fn assert_fault(faults: &str, expected: &str) {
    assert!(faults.contains(expected), "expected `{expected}` in:\n{faults}");
}

/// There is one fault, at `place`, and it names `value`.
#[track_caller]
fn assert_only_fault(faults: &str, place: &str, value: &str) {
    let cause = faults.strip_prefix(&format!("{place}: "));
    assert!(cause.is_some_and(|cause| cause.contains(value) && !cause.contains('\n')), "{faults}");
}

/// What the key's own holder could do.
fn sign_tags(folder: &Path, names: &[&str]) {
    let line = |name: &&str| format!("{}  {name}\n", sha256_hex(fs::read(folder.join(name)).unwrap()));
    let tags: String = names.iter().map(line).collect();
    write(folder, SIGNATURE, SIGNER.sign(tags.as_bytes()).unwrap());
    write(folder, TAG_MANIFEST, tags);
}

fn zipped(folder: &Path, prefix: &str, add: impl FnOnce(&mut ZipWriter<Cursor<Vec<u8>>>)) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    zip.add_directory(format!("{prefix}data/"), SimpleFileOptions::default()).unwrap();
    for (name, bytes) in files_in(folder) {
        zip.start_file(format!("{prefix}{name}"), SimpleFileOptions::default()).unwrap();
        zip.write_all(&bytes).unwrap();
    }
    add(&mut zip);
    zip.finish().unwrap().into_inner()
}

fn on_disk(bytes: &[u8]) -> tempfile::NamedTempFile {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    file
}

#[test]
fn a_sealed_folder_and_its_zips_are_intact_and_readable() {
    let folder = sealed();
    let zips = ["", "./", "run/", "evidence/run/"].map(|prefix| on_disk(&zipped(folder.path(), prefix, |_| ())));
    for path in zips.iter().map(|zip| zip.path()).chain([folder.path()]) {
        assert_eq!(faults(path), "");
        let package = Package::open(path).unwrap();
        assert_eq!(package.check_signature().unwrap().chain, SIGNER.chain);
        assert_eq!(package.names().collect::<Vec<_>>(), ["data/inputs/é 1.txt", "data/results.json"]);
        let nested = package.with_reader("data/results.json", |outer| {
            Ok((package.read("data/inputs/é 1.txt", 4)?, std::io::read_to_string(outer).unwrap()))
        });
        assert_eq!(nested.unwrap(), (b"plan".to_vec(), "{}\n".to_owned()));
        assert_only_fault(&package.read("data/results.json", 2).unwrap_err().one_line(), "data/results.json", " 2 ");
    }
}

#[test]
fn the_info_has_the_oxum_and_one_line_for_each_value() {
    let fingerprint = SIGNER.identity().fingerprint;
    assert_eq!(
        fs::read_to_string(sealed().path().join(INFO)).unwrap(),
        format!(
            "Bagging-Date: 2026-01-05\nPayload-Oxum: 7.2\nSigner-Certificate-SHA256: {fingerprint}\n\
             Signing-Time: 2026-01-05T12:00:00Z\nTitle: One Payload-Oxum: 1.1\n"
        )
    );
}

#[test]
fn sealing_again_after_a_kill_gives_the_same_package() {
    let whole = files_in(sealed().path());
    let order = ["bagit.txt", INFO, MANIFEST, TAG_MANIFEST, CERTIFICATE, "signatures/tagmanifest.sig.draft"];
    for (done, torn) in order.iter().enumerate() {
        let folder = unsealed();
        order[..done].iter().for_each(|name| write(folder.path(), name, &whole[*name]));
        write(folder.path(), torn, "to");
        assert!(!bag::is_sealed(folder.path()));
        seal(folder.path());
        seal(folder.path());
        assert!(bag::is_sealed(folder.path()));
        assert_eq!(files_in(folder.path()), whole);
    }
    let mut top_level = whole.keys().filter_map(|name| name.split('/').next());
    assert!(top_level.all(|name| name == "data" || bag::TAG_FILES.contains(&name)));
}

#[test]
fn a_finished_seal_is_never_replaced() {
    let folder = sealed();
    assert!(bag::seal(folder.path(), &Signer::generate("Other").unwrap(), noon(), &[]).is_err());
    write(folder.path(), "data/results.json", "[]\n");
    assert!(bag::seal(folder.path(), &SIGNER, noon(), &[]).is_err());
    assert_only_fault(&faults(folder.path()), "data/results.json", &format!(" {MANIFEST}"));
}

#[test]
fn a_change_to_any_byte_of_any_file_is_caught_and_the_file_named() {
    let folder = sealed();
    for (name, bytes) in files_in(folder.path()) {
        let lengthened = [0, b'\n'].map(|byte| (bytes.len(), [&bytes[..], &[byte]].concat()));
        let shortened = (bytes.len() - 1, bytes[..bytes.len() - 1].to_vec());
        for (at, changed) in flips(&bytes).chain(lengthened).chain([shortened]) {
            write(folder.path(), &name, changed);
            assert!(faults(folder.path()).contains(&name), "byte {at} of {name}");
        }
        write(folder.path(), &name, bytes);
    }
}

#[test]
fn a_package_that_lost_any_file_opens_and_names_it() {
    let folder = sealed();
    for (name, bytes) in files_in(folder.path()) {
        fs::remove_file(folder.path().join(&name)).unwrap();
        let zip = on_disk(&zipped(folder.path(), "run/", |_| ()));
        for path in [folder.path(), zip.path()] {
            let found: Vec<_> = Package::open(path).unwrap().check_files().iter().map(Error::one_line).collect();
            assert_eq!(found, [format!("{name}: {MISSING}")]);
        }
        write(folder.path(), &name, bytes);
    }
}

#[test]
fn an_added_file_is_named_and_never_read() {
    for name in ["data/.hidden", "notes.txt", "signatures/tagmanifest.tsr", "other/bagit.txt"] {
        let folder = sealed();
        write(folder.path(), name, "");
        assert_eq!(faults(folder.path()), format!("{name}: {UNLISTED}"));
        assert_eq!(faults(on_disk(&zipped(folder.path(), "", |_| ())).path()), faults(folder.path()));
        assert!(Package::open(folder.path()).unwrap().read(name, 9).is_err());
    }
}

#[test]
fn a_signed_manifest_with_a_bad_line_is_refused_on_that_line() {
    let hash = sha256_hex("{}\n");
    let lines = [
        format!("{hash}  data/results.json\n"),
        format!("{hash}  data/../data/results.json\n"),
        format!("{hash}  ../outside\n"),
        format!("{hash}  /outside\n"),
        format!("{hash}  data/..\\outside\n"),
        format!("{hash}  bagit.txt\n"),
        format!("{hash} data/other\n"),
        format!("{hash}  data/other"),
        "\n".to_owned(),
    ];
    for line in lines {
        let folder = sealed();
        write(folder.path(), MANIFEST, fs::read_to_string(folder.path().join(MANIFEST)).unwrap() + &line);
        sign_tags(folder.path(), &["bagit.txt", INFO, MANIFEST]);
        assert_fault(&faults(folder.path()), "manifest-sha256.txt:3: ");
        assert_eq!(Package::open(folder.path()).unwrap().names().count(), 2);
    }
}

#[test]
fn the_tag_manifest_must_cover_every_tag_file() {
    let all = ["bagit.txt", INFO, MANIFEST];
    for left_out in all {
        let folder = sealed();
        sign_tags(folder.path(), &all.into_iter().filter(|name| *name != left_out).collect::<Vec<_>>());
        assert_only_fault(&faults(folder.path()), left_out, TAG_MANIFEST);
    }
}

#[cfg(unix)]
#[test]
fn links_are_neither_sealed_nor_followed() {
    for name in ["data/results.json", "data", "signatures", MANIFEST] {
        let (folder, twin) = (sealed(), sealed());
        let path = folder.path().join(name);
        fs::remove_file(&path).or_else(|_| fs::remove_dir_all(&path)).unwrap();
        std::os::unix::fs::symlink(twin.path().join(name), path).unwrap();
        assert_fault(&faults(folder.path()), &format!("{name}: {IRREGULAR}"));
        if name != "signatures" {
            assert!(Package::open(folder.path()).unwrap().read("data/results.json", 9).is_err());
        }
    }
    let folder = unsealed();
    std::os::unix::fs::symlink("results.json", folder.path().join("data/link")).unwrap();
    assert!(bag::seal(folder.path(), &SIGNER, noon(), &[]).is_err());
    assert!(!bag::is_sealed(folder.path()));
}

#[test]
fn a_zip_may_hold_nothing_but_the_package() {
    let (folder, options) = (sealed(), SimpleFileOptions::default());
    let with_file = |name: &str| zipped(folder.path(), "run/", |zip| zip.start_file(name, options).unwrap());
    let mut duplicate = with_file("run/data/resultX.json");
    while let Some(at) = duplicate.windows(7).position(|window| window == b"resultX") {
        duplicate[at + 6] = b's';
    }
    let link = zipped(folder.path(), "", |zip| zip.add_symlink("data/link", "results.json", options).unwrap());
    for (zip, place, cause) in [
        (duplicate, "data/results.json", REPEATED),
        (with_file("./run/bagit.txt"), "bagit.txt", REPEATED),
        (with_file("beside.txt"), "beside.txt", OUTSIDE),
        (with_file("run/../up.txt"), "../up.txt", ODD_NAME),
        (with_file("run/a\u{1b}b"), r"a\u{1b}b", ODD_NAME),
        (link, "data/link", IRREGULAR),
    ] {
        assert_fault(&faults(on_disk(&zip).path()), &format!("{place}: {cause}"));
    }
}

#[test]
fn a_damaged_zip_never_passes_with_other_contents() {
    let folder = sealed();
    let files = files_in(folder.path());
    for (at, changed) in flips(&zipped(folder.path(), "", |_| ())) {
        let zip = on_disk(&changed);
        let Ok(package) = Package::open(zip.path()) else { continue };
        if package.check_files().is_empty() {
            let names: Vec<_> = package.names().collect();
            assert!(
                names.len() == 2 && names.iter().all(|name| package.read(name, 9).unwrap() == files[*name]),
                "{at}"
            );
        }
    }
}

#[test]
fn an_entry_is_not_unpacked_past_its_stated_size() {
    let folder = unsealed();
    write(folder.path(), "data/results.json", [b' '; 0x012345]);
    seal(folder.path());
    let mut zip = zipped(folder.path(), "", |_| ());
    while let Some(at) = zip.windows(4).position(|window| window == 0x012345_u32.to_le_bytes()) {
        zip[at + 1..at + 3].fill(0);
    }
    let zip = on_disk(&zip);
    assert_fault(&faults(zip.path()), "data/results.json: ");
    let package = Package::open(zip.path()).unwrap();
    assert_eq!(package.size("data/results.json"), Some(0x45));
    assert!(package.read("data/results.json", u64::MAX).is_err());
}

#[cfg(unix)]
#[test]
fn a_huge_file_is_refused_unread() {
    let folder = sealed();
    fs::File::create(folder.path().join("data/results.json")).unwrap().set_len(17 << 30).unwrap();
    assert_only_fault(&faults(folder.path()), "data/results.json", &LARGEST_PACKAGE.to_string());
}

#[test]
#[ignore = "packs a large file"]
fn a_package_that_packs_like_a_bomb_is_zipped_so_that_it_opens() {
    let (folder, out) = (unsealed(), TempDir::new().unwrap());
    write(folder.path(), "data/results.json", vec![b' '; 80 << 20]);
    seal(folder.path());
    let zip = out.path().join("package.zip");
    Package::open(folder.path()).unwrap().write_zip(&zip).unwrap();
    assert!(zip.metadata().unwrap().len() > 80 << 20);
    assert!(Package::open(&zip).unwrap().check_files().is_empty());
}

#[test]
fn what_is_no_package_is_bad_input_and_a_cut_zip_is_unverified() {
    let folder = unsealed();
    let zip = on_disk(&zipped(folder.path(), "", |_| ()));
    for path in [folder.path(), zip.path(), &folder.path().join("absent"), &folder.path().join("data/results.json")] {
        assert_eq!(Package::open(path).unwrap_err().kind(), ErrorKind::Input);
    }
    let cut = on_disk(&zipped(sealed().path(), "", |_| ())[..500]);
    assert_eq!(Package::open(cut.path()).unwrap_err().kind(), ErrorKind::Unverified);
}
