//! Tests of turning drawings into nonograms: strokes, margins, colours and the background.

use std::io::Read;
use std::os::fd::AsFd;

use image::{Rgb, RgbImage};
use serde_json::Value;

use crate::harness::*;

const WHITE: [u8; 3] = [255; 3];
const BLACK: [u8; 3] = [0; 3];
const RED: [u8; 3] = [216, 30, 30];
const BROWN: [u8; 3] = [120, 20, 15];
const SKY: [u8; 3] = [135, 206, 235];

/// Draws a 400x400 picture with anti-aliasing.
fn drawing(colour_at: impl Fn(f64, f64) -> [u8; 3]) -> RgbImage {
    RgbImage::from_fn(400, 400, |x, y| {
        let samples = (0..9)
            .map(|k| colour_at(x as f64 + (k % 3) as f64 / 3.0, y as f64 + (k / 3) as f64 / 3.0));
        let samples = Vec::from_iter(samples);
        Rgb([0, 1, 2].map(|channel| {
            (samples.iter().map(|rgb| u32::from(rgb[channel])).sum::<u32>() / 9) as u8
        }))
    })
}

/// Returns the solution of the puzzle that a picture gives, as rows of RGB values, and the puzzle's palette.
fn import(picture: &RgbImage, name: &str, flags: &str) -> (Vec<Vec<[u8; 3]>>, Vec<[u8; 3]>) {
    let folder = Folder::new();
    picture.save(folder.path(name)).unwrap();
    folder
        .run(format!("generate nonogram --picture {name} -o out.xml {flags}").trim_end())
        .exits(0);
    let record = folder.run("solve out.xml --unique --json").exits(0).records().remove(0);
    assert_eq!(record["unique"], true);
    let rgb = |text: &Value| portfolio::nonogram::parse_colour(text.as_str().unwrap()).unwrap();
    let palette = record["palette"]
        .as_array()
        .map_or(vec![WHITE, BLACK], |all| all.iter().map(rgb).collect());
    let rows: Vec<Vec<usize>> = serde_json::from_value(record["answer"].clone()).unwrap();
    (rows.iter().map(|row| row.iter().map(|&colour| palette[colour]).collect()).collect(), palette)
}

/// Counts the areas of white cells that black cells cut off from each other and from the outside.
fn enclosed_areas(rows: &[Vec<[u8; 3]>]) -> usize {
    let mut is_open =
        Vec::from_iter(rows.iter().map(|row| Vec::from_iter(row.iter().map(|&rgb| rgb == WHITE))));
    let mut count = 0;
    for start in (0..rows.len()).flat_map(|y| (0..rows[0].len()).map(move |x| (y, x))) {
        let (mut stack, mut is_enclosed) = (vec![start], is_open[start.0][start.1]);
        while let Some((y, x)) = stack.pop() {
            match is_open.get_mut(y).and_then(|row| row.get_mut(x)).map(std::mem::take) {
                Some(true) => stack.extend([
                    (y + 1, x),
                    (y.wrapping_sub(1), x),
                    (y, x + 1),
                    (y, x.wrapping_sub(1)),
                ]),
                Some(false) => {}
                None => is_enclosed = false,
            }
        }
        count += usize::from(is_enclosed);
    }
    count
}

#[test]
fn outlines_stay_closed_and_margins_are_cut_off() {
    for (stroke, name) in [(8.0, "in.png"), (2.0, "in.png"), (8.0, "in.jpg"), (3.0, "in.jpg")] {
        let house = drawing(|x, y| {
            // The signed distances from the walls, the roof and a round window.
            let walls = ((x - 203.0).abs() - 111.0).max((y - 262.0).abs() - 77.0);
            let roof = (((x - 203.0).abs() - (y - 61.0)) / 2f64.sqrt()).max(y - 185.0);
            let window = (x - 190.0).hypot(y - 260.0) - 35.0;
            if [walls, roof, window].iter().any(|distance| distance.abs() < stroke / 2.0) {
                BLACK
            } else {
                WHITE
            }
        });
        let (rows, palette) = import(&house, name, "--size 20 --logic line");
        assert_eq!((enclosed_areas(&rows), palette), (3, vec![WHITE, BLACK]), "{stroke} {name}");
        assert!(rows.len() == 20 && rows[0].contains(&BLACK) && rows[19].contains(&BLACK));
        assert!(rows.iter().any(|row| row[0] == BLACK));
        assert!(rows.concat().iter().filter(|&&rgb| rgb == BLACK).count() < 150);
    }
}

/// Returns a red sail with a black outline, over a hull whose brown is a blend of red and black.
fn boat(background: [u8; 3]) -> RgbImage {
    drawing(|x, y| match (150.0 - x).max(y - 260.0).max((x - 150.0 - 0.8 * (y - 50.0)) / 1.28) {
        ..-5.0 => RED,
        ..0.0 => BLACK,
        _ if (290.0..340.0).contains(&y) && (x - 200.0).abs() < 430.0 - y => BROWN,
        _ => background,
    })
}

fn is_near(a: [u8; 3], b: [u8; 3]) -> bool {
    (0..3).all(|channel| a[channel].abs_diff(b[channel]) < 8)
}

#[test]
fn a_drawing_keeps_its_own_colours_and_gains_none() {
    for (background, name, flags) in [
        (WHITE, "in.png", ""),
        (WHITE, "in.jpg", ""),
        (WHITE, "in.jpg", " --colours 5"),
        (SKY, "in.jpg", ""),
    ] {
        let (rows, palette) = import(&boat(background), name, &format!("--size 20{flags}"));
        assert_eq!((palette.len(), palette[1]), (4, BLACK), "{name}{flags}: {palette:?}");
        assert!(
            palette
                .iter()
                .zip([background, BLACK, BROWN, RED])
                .all(|(&found, drawn)| is_near(found, drawn))
        );
        assert!(!rows[..14].concat().contains(&palette[2]), "the sail has a brown fringe");
    }
    assert_eq!(import(&boat(WHITE), "in.png", "--size 20 --colours 2").1[1], BLACK);
}

#[test]
fn the_background_comes_from_the_border_unless_it_is_named() {
    let moon =
        drawing(|x, y| if (x - 200.0).hypot(y - 200.0) < 190.0 { WHITE } else { [20, 30, 90] });
    assert_eq!(import(&moon, "in.png", "--size 10").1, [[20, 30, 90], WHITE]);
    assert_eq!(import(&moon, "in.png", "--size 10 --background white").1, [WHITE, [20, 30, 90]]);
    Folder::new()
        .run("generate nonogram --background white")
        .exits(2)
        .says("--background needs --picture");
    Folder::new()
        .run("generate nonogram --picture a.png --background sunset")
        .exits(2)
        .says("expected a colour");
}

#[test]
fn a_terminal_gets_a_preview_even_if_no_cell_is_changed() {
    use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};
    let folder = Folder::new();
    RgbImage::from_fn(3, 2, |x, y| Rgb(if x == 0 || y == 0 { BLACK } else { WHITE }))
        .save(folder.path("in.png"))
        .unwrap();
    let generate = "generate nonogram --picture in.png --title Corner -o out.non";
    assert!(!folder.run(generate).exits(0).says("unique as it is").stderr.contains('█'));
    assert!(folder.read("out.non").contains("title \"Corner\""));

    let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
    grantpt(master.as_fd()).and_then(|()| unlockpt(master.as_fd())).unwrap();
    let terminal =
        std::fs::File::options().write(true).open(ptsname(&master, []).unwrap().to_str().unwrap());
    assert!(
        folder
            .command(generate)
            .env("NO_COLOR", "1")
            .stderr(terminal.unwrap())
            .status()
            .unwrap()
            .success()
    );
    let mut shown = [0; 4096];
    let length = std::fs::File::from(master).read(&mut shown).unwrap();
    assert!(String::from_utf8_lossy(&shown[..length]).contains("██████\r\n██· · "));
}

#[test]
fn a_small_subject_on_a_large_page_keeps_its_dots_but_not_the_dust() {
    let face = RgbImage::from_fn(1500, 1500, |x, y| {
        let distance = |across: f64, down: f64| (f64::from(x) - across).hypot(f64::from(y) - down);
        let is_eye = distance(680.0, 680.0).min(distance(730.0, 680.0)) < 4.0;
        Rgb(if (distance(705.0, 700.0) - 70.0).abs() < 2.0 || is_eye || (x, y) == (31, 47) {
            BLACK
        } else {
            WHITE
        })
    });
    let (rows, _) = import(&face, "in.png", "--size 20");
    let in_middle =
        rows[6..9].iter().flat_map(|row| &row[5..15]).filter(|&&rgb| rgb == BLACK).count();
    assert!(enclosed_areas(&rows) >= 1 && (2..=6).contains(&in_middle), "{in_middle}");
}

#[test]
fn similar_colours_are_kept_if_they_were_chosen_on_purpose() {
    let sprite = RgbImage::from_fn(31, 31, |x, y| {
        Rgb(if (x, y) == (9, 9) {
            RED
        } else if x > 20 {
            [252; 3]
        } else {
            WHITE
        })
    });
    assert_eq!(import(&sprite, "in.png", "").1, [WHITE, RED, [252; 3]]);
    let ground = drawing(|x, y| {
        if y > 310.0 {
            [230; 3]
        } else if (x - 200.0).hypot(y - 200.0) < 99.0 {
            RED
        } else {
            WHITE
        }
    });
    assert_eq!(import(&ground, "in.jpg", "--size 20").1.len(), 3);
    assert_eq!(import(&RgbImage::new(2, 2), "in.png", "").0, [[BLACK; 2]; 2]);
}

#[test]
fn a_horizon_gains_no_stripe_and_the_ground_stays_at_the_bottom() {
    const GRASS: [u8; 3] = [60, 170, 60];
    for horizon in [290.0, 297.0, 301.0, 308.0] {
        let landscape = drawing(|x, y| match (x - 200.0).hypot(y - 180.0) {
            ..60.0 => [20, 110, 40],
            _ if y > horizon => GRASS,
            _ => SKY,
        });
        let (rows, palette) = import(&landscape, "in.jpg", "--size 20x20");
        assert!(
            is_near(rows[19][0], GRASS) && rows.iter().all(|row| row[0] != palette[1]),
            "{horizon}"
        );
    }
}

#[test]
fn a_white_subject_on_a_transparent_background_keeps_its_shape_and_its_details() {
    let snowball = image::RgbaImage::from_fn(200, 200, |x, y| {
        let distance = (f64::from(x) - 100.0).hypot(f64::from(y) - 100.0);
        image::Rgba(if distance < 15.0 {
            [0, 0, 0, 255]
        } else {
            [255, 255, 255, if distance < 90.0 { 255 } else { 0 }]
        })
    });
    let folder = Folder::new();
    snowball.save(folder.path("in.png")).unwrap();
    folder
        .run("generate nonogram --picture in.png --size 20")
        .exits(0)
        .says("on #aad7f0: #000000 #ffffff");
}
