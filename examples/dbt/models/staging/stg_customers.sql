select * from {{ source('exports', 'customers') }}
