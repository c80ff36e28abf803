"""What the learned rankers share: CatBoost, attribute encoders and a bar chart."""
