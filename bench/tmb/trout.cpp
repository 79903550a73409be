// The stable model of the trout, with the true states as random effects.
// The priors and coordinates are those of harness/peers/trout.py.
#include <TMB.hpp>

template <class Type>
Type softplus(Type v) {
  return 0.15 * logspace_add(Type(0), v / 0.15);
}

template <class Type>
Type lesser(Type a, Type b) {
  return CppAD::CondExpLt(a, b, a, b);
}

template <class Type>
Type objective_function<Type>::operator()() {
  DATA_MATRIX(rows);  // ln density, trait, and the known variances of the trait and of ln density
  DATA_VECTOR(change);
  DATA_SCALAR(spread);
  DATA_VECTOR(known);
  PARAMETER_VECTOR(u);
  PARAMETER_MATRIX(state);

  vector<Type> t = u * (1 + 0.05 * u * u), process(2), observation(2);
  for (int c = 0; c < 2; c++) {
    Type total = pow(0.7 * change(c) * exp(t(6 + c)), 2), ratio = pow(0.6 * exp(0.6 * t(8 + c)), 2);
    process(c) = total / (1 + ratio) + pow(0.01 * change(c), 2);
    observation(c) = total * ratio / (1 + ratio);
  }
  Type sigma = 0.7 / change(0) * exp(1.5 * t(5)), load = 1 / sqrt(exp(-2.2 * t(1)) / (0.3 * 0.3) + 1.0 / 9);
  Type kappa = t(3) / sqrt(pow(sigma * load * spread / 0.2, 2) + load / (0.15 * change(0)));
  Type pull = softplus(0.3 + 0.3 * t(2) - lesser(sigma * kappa * kappa * load, Type(2)));

  vector<Type> returns(2), error = observation + known;
  returns << lesser(load, Type(1)), lesser(pull, Type(1));
  vector<Type> noise = sqrt(vector<Type>(process + returns * returns * error + 0.1 * change * change));
  Type optimum = (0.4 * t(4) * noise(1) - sigma * kappa * load) / pull, precision = pull / sigma;
  Type genuine = process(1) / (process(1) + error(1) * returns(1) * (2 - returns(1)));
  Type growth = load + precision * (optimum * optimum + genuine) / 2 + 0.6 * t(0) * noise(0);

  Type cost = (u * u).sum() / 2;
  for (int i = 0; i < rows.rows(); i++) {
    cost -= dnorm(rows(i, 0), state(i, 0), sqrt(observation(0) + rows(i, 3)), true);
    cost -= dnorm(rows(i, 1), state(i, 1), sqrt(observation(1) + rows(i, 2)), true);
    if (i == 0) continue;
    Type y = state(i - 1, 0), trait = state(i - 1, 1);
    Type z = load * exp(y - kappa * trait), offset = trait - optimum;
    Type next = y + growth - precision * offset * offset / 2 - z;
    cost -= dnorm(state(i, 0), next, sqrt(process(0)), true);
    cost -= dnorm(state(i, 1), trait + sigma * (kappa * z - precision * offset), sqrt(process(1)), true);
  }
  return cost;
}
