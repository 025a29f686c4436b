//! Why a tree answers as it does.
