//! How unlike two pictures are, and how that changes with each pixel of the first.

/// The window of the structural similarity: a bell of 1.4 pixels, from its middle outward.
const BELL: [f32; 4] = [0.288, 0.223, 0.104, 0.029];
/// How far that reaches each way, in pixels.
pub(super) const REACH: usize = BELL.len() - 1;
/// The constants of SSIM (Wang, Bovik, Sheikh and Simoncelli, 2004), which steady dark and flat places.
const STEADY: [f32; 2] = [0.01 * 0.01, 0.03 * 0.03];

/// SSIM hardly sees a wrong colour, so the squared difference counts too, with this weight.
const SQUARED: f32 = 2.0;

/// Room for the sums over windows.
#[derive(Default)]
pub(super) struct Loss {
    products: [Vec<f32>; 2],
    means: [Vec<f32>; 4],
    slopes: [Vec<f32>; 3],
    along_rows: Vec<f32>,
}

impl Loss {
    /// For the red, green and blue of each pixel, 1 less the SSIM of the window around it. Rows are `width`
    /// pixels long, and a window runs on from the end of one into the next. The first and last
    /// [few](REACH) rows have no windows, and so no loss.
    pub fn unlikeness(
        &mut self,
        [ours, wanted]: [&[f32]; 2],
        width: usize,
    ) -> impl Fn(usize) -> f32 {
        let Self { products: [squares, crossed], means, slopes: by_mean, along_rows } = self;
        multiply(ours, wanted, sized(squares, ours.len()), sized(crossed, ours.len()));
        for (from, to) in [ours, wanted, squares, crossed].into_iter().zip(&mut *means) {
            blur(from, width, along_rows, to);
        }
        // With zeros around them, the same blur hands each window's slopes back to its pixels.
        let (count, margin) = (means[0].len(), ours.len() - means[0].len());
        let inner = by_mean.each_mut().map(|slopes| {
            let slopes = sized(slopes, count + 2 * margin);
            slopes[..margin].fill(0.0);
            slopes[margin + count..].fill(0.0);
            &mut slopes[margin..margin + count]
        });
        dissimilarity(means, inner);
        move |at| means[0].get(at.wrapping_sub(margin / 2)).copied().unwrap_or(0.0)
    }

    /// Puts in `slopes`, for each number of `ours`, the derivative of `weight` times the sum of
    /// [that](Self::unlikeness) and of [`SQUARED`] times the squared difference.
    pub fn derive(
        &mut self,
        pictures: [&[f32]; 2],
        width: usize,
        weight: f32,
        slopes: &mut Vec<f32>,
    ) {
        _ = self.unlikeness(pictures, width);
        for (from, to) in self.slopes.iter().zip(&mut self.means) {
            blur(from, width, &mut self.along_rows, to);
        }
        chain(pictures, &self.means, weight, sized(slopes, pictures[0].len()));
    }
}

/// A buffer of this length, with whatever was in it.
fn sized(buffer: &mut Vec<f32>, length: usize) -> &mut [f32] {
    buffer.resize(length, 0.0);
    buffer
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn multiply(ours: &[f32], wanted: &[f32], squares: &mut [f32], crossed: &mut [f32]) {
    for (((a, b), square), cross) in ours.iter().zip(wanted).zip(squares).zip(crossed) {
        (*square, *cross) = (a * a + b * b, a * b);
    }
}

/// The mean of each window that lies wholly within `from`.
fn blur(from: &[f32], width: usize, along_rows: &mut Vec<f32>, to: &mut Vec<f32>) {
    blur_along(from, 3, sized(along_rows, from.len() - 2 * REACH * 3));
    blur_along(along_rows, 3 * width, sized(to, along_rows.len() - 2 * REACH * 3 * width));
}

#[multiversion::multiversion(targets("x86_64+avx2"))]
fn blur_along(from: &[f32], stride: usize, to: &mut [f32]) {
    let count = to.len();
    let tap = |at: usize| &from[at * stride..][..count];
    let (a, b, c, d, e, f, g) = (tap(0), tap(1), tap(2), tap(3), tap(4), tap(5), tap(6));
    for at in 0..count {
        to[at] = BELL[0] * d[at]
            + BELL[1] * (c[at] + e[at])
            + BELL[2] * (b[at] + f[at])
            + BELL[3] * (a[at] + g[at]);
    }
}

/// From each window's means of ours, of the wanted, of both squares and of their product, to the slopes of
/// its loss by the first, third and fourth. The loss itself takes the place of the first.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn dissimilarity(means: &mut [Vec<f32>; 4], slopes: [&mut [f32]; 3]) {
    let ([ours, wanted, squares, crossed], [by_ours, by_squares, by_crossed]) = (means, slopes);
    let count = ours.len();
    let (ours, wanted) = (&mut ours[..count], &wanted[..count]);
    let (squares, crossed) = (&squares[..count], &crossed[..count]);
    let (by_ours, by_squares) = (&mut by_ours[..count], &mut by_squares[..count]);
    let by_crossed = &mut by_crossed[..count];
    for at in 0..count {
        let (a, b) = (ours[at], wanted[at]);
        let per_light = 1.0 / (a * a + b * b + STEADY[0]);
        let per_spread = 1.0 / (squares[at] - a * a - b * b + STEADY[1]);
        let light = (2.0 * a * b + STEADY[0]) * per_light;
        let structure = (2.0 * (crossed[at] - a * b) + STEADY[1]) * per_spread;
        by_ours[at] = 2.0
            * (light * (b - a * structure) * per_spread - structure * (b - a * light) * per_light);
        by_squares[at] = light * structure * per_spread;
        by_crossed[at] = -2.0 * light * per_spread;
        ours[at] = 1.0 - light * structure;
    }
}

/// Each pixel's slope from those of its windows.
#[multiversion::multiversion(targets("x86_64+avx2"))]
fn chain(pictures: [&[f32]; 2], windows: &[Vec<f32>; 4], weight: f32, slopes: &mut [f32]) {
    let count = slopes.len();
    let (ours, wanted) = (&pictures[0][..count], &pictures[1][..count]);
    let (by_ours, by_squares) = (&windows[0][..count], &windows[1][..count]);
    let by_crossed = &windows[2][..count];
    for at in 0..count {
        let (a, b) = (ours[at], wanted[at]);
        let unlike = by_ours[at] + 2.0 * a * by_squares[at] + b * by_crossed[at];
        slopes[at] = weight * (unlike + 2.0 * SQUARED * (a - b));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const WIDTH: usize = 12;

    fn loss(ours: &[f32], wanted: &[f32]) -> f64 {
        let mut loss = Loss::default();
        let unlike = loss.unlikeness([ours, wanted], WIDTH);
        (0..ours.len())
            .map(|at| f64::from(unlike(at) + SQUARED * (ours[at] - wanted[at]).powi(2)))
            .sum()
    }

    #[test]
    fn two_plain_greys_are_as_unlike_as_the_formula_says() {
        let greys = [0.2, 0.4].map(|grey| vec![grey; 3 * WIDTH * WIDTH]);
        let middle = 3 * (WIDTH + 1) * WIDTH / 2;
        let found = Loss::default().unlikeness([&greys[0], &greys[1]], WIDTH)(middle);
        // With no structure, only (2 × 0.2 × 0.4 + 0.0001) / (0.2² + 0.4² + 0.0001) is left.
        assert!((1.0 - found - 0.8001).abs() < 1e-3, "{found}");
    }

    #[test]
    fn the_slopes_are_those_of_finite_differences() {
        let mut random = fastrand::Rng::with_seed(1);
        let [ours, wanted] = [(); 2]
            .map(|()| Vec::from_iter((0..3 * WIDTH * WIDTH).map(|_| 0.3 + 0.3 * random.f32())));
        let mut slopes = Vec::new();
        Loss::default().derive([&ours, &wanted], WIDTH, 1.0, &mut slopes);
        for (at, slope) in slopes.into_iter().enumerate() {
            let moved = |by: f32| {
                let mut moved = ours.clone();
                moved[at] += by;
                loss(&moved, &wanted)
            };
            let difference = (moved(0.01) - moved(-0.01)) as f32 / 0.02;
            assert!((slope - difference).abs() < 0.02, "{at}: {slope}, not {difference}");
        }
    }
}
