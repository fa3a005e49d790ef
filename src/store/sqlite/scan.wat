;; Scores int8 vectors against one int16 query. vector-matrix.ts lays the memory out.
(module
  (memory (export "memory") 1)

  ;; A row is a 16-byte header (f64 key, f32 scale) and then its values, padded to a multiple of 16.
  ;; Writes one f32 for each row at $scores: the dot product times the row's scale.
  (func (export "scan") (param $query i32) (param $row i32) (param $count i32) (param $stride i32) (param $scores i32)
    (local $value i32) (local $end i32) (local $weight i32) (local $bytes v128) (local $sum v128)
    (block $done
      (loop $rows
        (br_if $done (i32.eqz (local.get $count)))
        (local.set $value (i32.add (local.get $row) (i32.const 16)))
        (local.set $end (i32.add (local.get $row) (local.get $stride)))
        (local.set $weight (local.get $query))
        (local.set $sum (v128.const i32x4 0 0 0 0))

        (loop $sixteen_values
          (local.set $bytes (v128.load (local.get $value)))
          (local.set $sum
            (i32x4.add
              (local.get $sum)
              (i32x4.add
                (i32x4.dot_i16x8_s (i16x8.extend_low_i8x16_s (local.get $bytes)) (v128.load (local.get $weight)))
                (i32x4.dot_i16x8_s
                  (i16x8.extend_high_i8x16_s (local.get $bytes))
                  (v128.load offset=16 (local.get $weight))))))
          (local.set $weight (i32.add (local.get $weight) (i32.const 32)))
          (local.set $value (i32.add (local.get $value) (i32.const 16)))
          (br_if $sixteen_values (i32.lt_u (local.get $value) (local.get $end))))

        (f32.store
          (local.get $scores)
          (f32.mul
            (f32.load offset=8 (local.get $row))
            (f32.convert_i32_s
              (i32.add
                (i32.add (i32x4.extract_lane 0 (local.get $sum)) (i32x4.extract_lane 1 (local.get $sum)))
                (i32.add (i32x4.extract_lane 2 (local.get $sum)) (i32x4.extract_lane 3 (local.get $sum)))))))
        (local.set $scores (i32.add (local.get $scores) (i32.const 4)))
        (local.set $row (local.get $end))
        (local.set $count (i32.sub (local.get $count) (i32.const 1)))
        (br $rows)))))
