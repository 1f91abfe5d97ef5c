SELECT * REPLACE (
    if({{ target.sql }} > (SELECT quantile_disc({{ target.sql }}, 0.75) FROM {{ rows }}), {{ top | literal }}, 'lower') AS {{ target.sql }}
)
FROM {{ rows }}
