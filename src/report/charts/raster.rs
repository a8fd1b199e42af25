//! From SVG to PNG, with the built-in font and no other.

use std::sync::Arc;

use resvg::{tiny_skia, usvg};

use crate::report::font;

/// Twice the size suits print.
const SCALE: u32 = 2;

struct BuiltInFont;

impl usvg::FontResolver for BuiltInFont {
    fn select_font(&self, _: &usvg::Font) -> Option<usvg::FontKey> {
        Some(usvg::FontKey(0))
    }

    fn select_fallback(&self, _: char, _: &usvg::Font, _: &[usvg::FontKey]) -> Option<usvg::FontKey> {
        None
    }

    fn load(&self, _: usvg::FontKey) -> Option<usvg::FontData> {
        Some(usvg::FontData {
            data: Arc::new(font::bytes()),
            index: 0,
        })
    }
}

pub(in crate::report) fn png(svg: &str) -> Result<Vec<u8>, String> {
    let resolvers = usvg::Resolvers {
        font: &BuiltInFont,
        ..Default::default()
    };
    let tree = usvg::Tree::from_str(svg, &usvg::Options::default(), &resolvers).map_err(|error| error.to_string())?;

    let size = tree.size().to_int_size();
    let picture = tiny_skia::Pixmap::new(SCALE * size.width(), SCALE * size.height());
    let mut picture = picture.ok_or("the picture is too large")?;
    picture.fill(tiny_skia::Color::WHITE);
    let enlarged = tiny_skia::Transform::from_scale(SCALE as f32, SCALE as f32);
    resvg::render(&tree, enlarged, &mut picture.as_mut());
    picture.encode_png().map_err(|error| error.to_string())
}
