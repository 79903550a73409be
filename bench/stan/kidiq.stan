data {
  int N;
  vector[N] score;
  matrix[N, 1] iq;
}
parameters {
  real intercept;
  vector[1] slope;
  real<lower=0> sigma;
}
model {
  sigma ~ cauchy(0, 2.5);
  score ~ normal_id_glm(iq, intercept, slope, sigma);
}
