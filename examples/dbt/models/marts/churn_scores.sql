{{ config(materialized="incremental") }}

-- Each customer is scored once, by the model of the day.
with unscored as (
    select * from {{ ref("customer_parts") }}
    {% if is_incremental() %}
    where customer_id not in (select customer_id from {{ this }})
    {% endif %}
)

select customer_id, part, churned, prediction, score
from dbmine.predict('{{ ref("churn_model") }}', 'unscored')
