# Lets `cunning openkore manage` give this bot scripts, and hear how they did. MIT licence.
#
# It opens no port and passes on no password. All goes through the folder `cunning` beside the bot's config,
# whose last line must be:  !include cunning/script.txt
package Cunning;

use strict;
use warnings;
use File::Basename qw(basename dirname);
use Time::HiRes qw(time);

use AI;
use Commands;
use Globals qw(%config $char $net $totalBaseExp);
use Log qw(message error);
use Network;
use Plugins;
use Settings;

use constant FORMAT => 2;
use constant LOOK_EVERY => 0.1;     # seconds
use constant REPORT_EVERY => 5;
use constant LONGEST_STALL => 30;   # a bot that stands still for longer has not tried its script fairly

my $period;                         # the one that is being played, or was played last
my $looked_at = 0;
my $is_dead = 0;
my $last_complaint = '';

my $hooks = Plugins::addHooks(
	['mainLoop_post', \&on_loop],
	['self_died', \&on_death],
	['disconnected', sub { end_period('disconnected') }],
	['pre_load_config.txt', \&create_script],
	['pos_load_config.txt', \&enforce_settings],
);
Plugins::register('cunning', 'Plays the scripts of the Cunning bot manager', sub { Plugins::delHooks($hooks) });

sub path { return dirname(Settings::getConfigFilename()) . "/cunning/$_[0]" }

sub is_running { return $period && $period->{state} eq 'running' }

sub complain {
	my ($what) = @_;
	error("[cunning] $what\n") if $what ne $last_complaint;
	$last_complaint = $what;
}

sub read_lines {
	open(my $file, '<', path($_[0])) or return;
	return <$file>;
}

# OpenKore loads its plugins before its config, and does not start if an included file is missing.
sub create_script {
	mkdir path('');
	return if -e path('script.txt');
	open(my $file, '>>', path('script.txt')) or complain("cannot create script.txt: $!");
}

# The skills, following and resting that the bot really goes by, as flat keys.
sub script_in_effect {
	my @keys = sort grep { /^(?:follow|sitAuto_|useSelf_skill_|partySkill)\w*$/ } keys %config;
	return join '', map { defined $config{$_} ? "$_ $config{$_}\n" : "$_\n" } @keys;
}

# A server may send one death twice.
sub on_death {
	$period->{deaths}++ if is_running() && !$is_dead;
	$is_dead = 1;
}

sub on_loop {
	my $now = time;
	return if abs($now - $looked_at) < LOOK_EVERY;
	my $is_in_game = $net && $char && $net->getState() == Network::IN_GAME();
	$is_dead = 0 if $char && !$char->{dead};
	end_period('stalled') if abs($now - $looked_at) > LONGEST_STALL;
	$looked_at = $now;
	my $is_ai_on = AI::state() == AI::AUTO();
	end_period('paused') if !$is_ai_on;
	end_period('changed') if is_running() && script_in_effect() ne $period->{script};
	count($now) if is_running();
	begin_period() if $is_in_game && $is_ai_on && -e path('next.txt');
	report($now) if $period && ($period->{reported_state} ne $period->{state} || is_running() && $now > $period->{report_at});
}

# By steps, since the command `exp reset` sets the total back to 0.
sub count {
	my ($now) = @_;
	my $total = $totalBaseExp || 0;
	$period->{exp} += $total >= $period->{total} ? $total - $period->{total} : $total;
	$period->{total} = $total;
	$period->{seconds} = $now - $period->{began};
	end_period('done') if $period->{seconds} >= $period->{length};
}

sub end_period {
	$period->{state} = $_[0] if is_running();
}

# The swap and the reload are one step: in between, the bot could save the old settings over the new.
sub begin_period {
	my ($heading) = read_lines('next.txt');
	my ($format) = ($heading || '') =~ /^# cunning format (\d+) /;
	return complain('next.txt is of another release; install its plugin') if !$format || $format > FORMAT;
	rename(path('next.txt'), path('script.txt')) or return complain("cannot take the next script: $!");
	($heading) = read_lines('script.txt');    # again, as the manager may just have sent another
	my ($name, $length) = ($heading || '') =~ / period ([\w-]+) seconds ([\d.]+)/;
	return complain('the script names no period') if !$length;
	Commands::run('reload ' . quotemeta(basename(Settings::getConfigFilename())));
	$looked_at = time;
	$period = {
		name => $name, length => $length, began => $looked_at, total => $totalBaseExp || 0,
		seconds => 0, exp => 0, deaths => 0, state => 'running', reported_state => '', script => script_in_effect(),
	};
	message("[cunning] playing period $name\n");
}

# When the bot saves its config, it may append the script's plain keys, which would then override every later script.
sub enforce_settings {
	open(my $main, '<', Settings::getConfigFilename()) or return;
	return if !grep { /^\s*!include\s.*cunning[\\\/]script\.txt/i } <$main>;
	for (read_lines('script.txt')) {
		$config{$1} = $2 if /^(\w+) ([\d.]+)\s*$/;
	}
}

sub report {
	my ($now) = @_;
	my $text = sprintf("format %d\nperiod %s\nstate %s\nseconds %.3f\nexp %.0f\ndeaths %d\n\n%s",
		FORMAT, @{$period}{qw(name state seconds exp deaths script)});
	my ($draft, $file) = path('status.new');
	my $is_written = open($file, '>:utf8', $draft) && print({$file} $text) && close($file) && rename($draft, path('status.txt'));
	return complain("cannot report: $!") if !$is_written;
	$period->{reported_state} = $period->{state};
	$period->{report_at} = $now + REPORT_EVERY;
}

1;
