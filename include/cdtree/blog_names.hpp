// The global names that programs written for CDTree.hpp and RFCSV.hpp rely on.
#ifndef CDTREE_BLOG_NAMES_HPP
#define CDTREE_BLOG_NAMES_HPP

#include <Eigen/Core>
#include <fstream>
#include <iostream>
#include <map>
#include <sstream>
#include <string>
#include <vector>

using Eigen::MatrixXf;
using Eigen::MatrixXi;
using Eigen::VectorXf;
using Eigen::VectorXi;
using std::cerr;
using std::cin;
using std::cout;
using std::endl;
using std::ifstream;
using std::ios;
using std::istringstream;
using std::map;
using std::string;
using std::vector;

#endif
