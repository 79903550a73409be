data {
  int J;
  vector[J] y, sigma;
}
parameters {
  vector[J] effects;
  real mu;
  real<lower=0> tau;
}
model {
  effects ~ std_normal();
  mu ~ normal(0, 5);
  tau ~ cauchy(0, 5);
  y ~ normal(mu + tau * effects, sigma);
}
