# C2F-Coref whose refinement sums over a span's whole entity (Kantor and Globerson 2019).
defaults: [c2f, _self_]
name: entity_equalization
linker: EntityEqualization
