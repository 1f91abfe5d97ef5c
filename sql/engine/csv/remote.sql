FROM read_csv(
    {{ path | literal }}, sample_size := -1, union_by_name := true, header := true, skip := 0, comment := '',
    auto_type_candidates := ['BIGINT', 'DOUBLE', 'DATE', 'TIMESTAMP', 'VARCHAR'], nullstr := {{ markers | literal }})
