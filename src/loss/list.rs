//! Turns the list of losses into [`Criterion`](super::Criterion), and into the calls that lead to each one's file.
//! Nothing else tells one loss from another.

macro_rules! losses {
    (
        classes: { $($(#[$class_doc:meta])* $class:ident = $class_name:literal in $class_file:ident,)+ }
        numbers: { $($(#[$number_doc:meta])* $number:ident = $number_name:literal in $number_file:ident,)+ }
        quantiles: { $($(#[$quantile_doc:meta])* $quantile:ident = $quantile_name:literal times $scale:literal,)+ }
        inner: { $inner_class:ident in $inner_class_file:ident, $inner_number:ident in $inner_number_file:ident, }
    ) => {
        use definition::{ClassLoss as _, NumberLoss as _};
        use sums::{Real, Sums, Totals};

        $crate::named::named_enum!(
            /// The measure of impurity.
            Criterion, "criterion", {
                $($(#[$class_doc])* $class = $class_name,)+
                $($(#[$number_doc])* $number = $number_name,)+
                $($(#[$quantile_doc])* $quantile = $quantile_name,)+
            }
        );

        /// Leads to a [`ClassLoss`](definition::ClassLoss).
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) enum ClassCriterion {
            $($class,)+
            $inner_class,
        }

        /// Leads to a [`NumberLoss`](definition::NumberLoss).
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub(crate) enum NumberCriterion {
            $($number,)+
            $inner_number,
        }

        impl Criterion {
            /// A quantile is the median here; `Params::loss` knows the caller's.
            #[inline]
            pub(crate) fn loss(self) -> definition::Loss {
                match self {
                    $(Self::$class => definition::Loss::Classes(ClassCriterion::$class),)+
                    $(Self::$number => definition::Loss::Numbers(NumberCriterion::$number),)+
                    $(Self::$quantile => {
                        definition::Loss::Quantile(quantile::Quantile { level: 0.5, scale: $scale })
                    })+
                }
            }
        }

        list::losses!(@forward ClassCriterion [$($class_file::$class)+ $inner_class_file::$inner_class] {
            impurity[](weights: impl Iterator<Item = f64>, total: f64) -> f64;
            gain[V: Real](node: Totals, left: Sums<V>) -> V;
            bound[V: Real](node: Totals, left: Sums<V>, block: Sums<V>) -> V;
            class_term[](weight: f64) -> f64;
            weighted_impurity[](total: f64, class_terms: f64) -> f64;
            plain_saving[](squared_error: f64) -> f64;
        });
        list::losses!(@forward NumberCriterion [$($number_file::$number)+ $inner_number_file::$inner_number] {
            impurity[](mean: f64, variance: f64, rows: impl ExactSizeIterator<Item = (f64, f64)>) -> f64;
            gain[V: Real](node: Totals, left: Sums<V>) -> V;
            bound[V: Real](node: Totals, left: Sums<V>, block: Sums<V>) -> V;
            error[](rows: $crate::tree::Summary, prediction: f64) -> f64;
            pooling_error[](weights: [f64; 2], means: [f64; 2]) -> f64;
        });
    };
    (@forward $family:ident $losses:tt {
        $($call:ident[$($generics:tt)*]($($argument:ident: $kind:ty),*) -> $result:ty;)+
    }) => {
        impl $family {$(
            #[inline(always)]
            pub fn $call<$($generics)*>(self, $($argument: $kind),*) -> $result {
                list::losses!(@match self $losses $call ($($argument),*))
            }
        )+}
    };
    (@match $criterion:ident [$($file:ident::$loss:ident)+] $call:ident $arguments:tt) => {
        match $criterion {
            $(Self::$loss => $file::$loss::$call $arguments,)+
        }
    };
}
pub(super) use losses;
