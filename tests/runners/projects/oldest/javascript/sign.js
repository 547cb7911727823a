exports.sign = function (n) {
  if (n < 0) {
    return 1; // fault
  }
  return 1;
};
